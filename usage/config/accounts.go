package config

import (
	"fmt"
	"strings"

	"github.com/glidepath/glidepath/internal/text"
)

// applyAccountName takes one key of the [accounts] table, which is an e-mail
// address, or a config folder's name or path.
func (c *Config) applyAccountName(account string, e entry) {
	name, isText := e.value.(string)
	if !isText || text.Name(name) == "" {
		c.addProblem(e, fmt.Sprintf("%s is %s, want a name in quotes", e.key, literal(e.value)), `write it like ".claude-work" = "work"`)
		return
	}
	if c.AccountNames == nil {
		c.AccountNames = map[string]string{}
	}
	c.AccountNames[strings.TrimRight(account, `/\`)] = text.Name(name)
}
