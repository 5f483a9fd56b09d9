package process

import (
	"os"
	"os/exec"
	"testing"
)

func TestAProcessIsToldFromALaterOneWithItsID(t *testing.T) {
	self := Find(os.Getpid())
	if earlier := (Process{self.PID, self.Start - 1}); !self.Running() || earlier.Running() || (Process{}).Running() {
		t.Errorf("this process is %+v", self)
	}
	child := exec.Command(os.Args[0], "-test.run=^$")
	if err := child.Run(); err != nil {
		t.Fatal(err)
	}
	if ended := Find(child.Process.Pid); ended.Running() {
		t.Errorf("a process that has ended is %+v", ended)
	}
}
