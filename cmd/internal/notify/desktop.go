package notify

import (
	"errors"
	"runtime"
	"time"

	"github.com/gen2brain/beeep"
)

func showOnDesktop(title, body string) error {
	beeep.AppName = "glidepath"
	done := make(chan error, 1)
	go func() { done <- beeep.Notify(title, body, "") }()
	select {
	case err := <-done:
		return err
	case <-time.After(timeout):
		return errors.New("the desktop's notification service did not answer")
	}
}

// notifier names what beeep sends through. It does not tell which of them worked.
func notifier() string {
	switch runtime.GOOS {
	case "darwin":
		return "Notification Center"
	case "windows":
		return "a Windows toast"
	}
	return "the desktop's notification service (D-Bus, or else notify-send or kdialog)"
}
