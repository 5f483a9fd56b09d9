package install

import (
	"fmt"

	"github.com/glidepath/glidepath/cmd/internal/setup/userfile"
	"github.com/glidepath/glidepath/internal/host"
	"github.com/glidepath/glidepath/usage/config"
)

// A change is a file's new text, with a row on each thing that differs. One
// without rows changes nothing.
type change struct {
	file   userfile.File
	text   string
	delete bool
	rows   []row
}

type row struct{ verb, name, about string }

// apply adds a part to a document or removes it, and notes what that did.
func (c *change) apply(doc *document, p part, wanted bool, before *document) {
	was, did := doc.String(), row{"added", p.name, p.about}
	switch had := p.present(doc); {
	case wanted && had:
		did.verb = "updated"
		fallthrough
	case wanted:
		p.add(doc)
	case had:
		did = row{"removed", p.name, ""}
		p.remove(doc, before)
	}
	c.text = doc.String()
	if c.text != was {
		c.rows = append(c.rows, did)
	}
}

// setPolling works out the change to config.toml.
func setPolling(env host.Env, on *bool) (change, error) {
	if on == nil {
		return change{}, nil
	}
	f, err := userfile.Read(env.ConfigFile())
	if err != nil {
		return change{}, err
	}
	c := change{file: f}
	c.text, err = config.Set(f.Text, "poll.enabled", fmt.Sprint(*on))
	if err != nil {
		return c, host.Hint(err, mendHint)
	}
	if config.Parse([]byte(f.Text)).Poll.Enabled != *on {
		c.rows = []row{{"set", "poll.enabled", fmt.Sprint("= ", *on)}}
	}
	return c, nil
}
