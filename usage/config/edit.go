package config

import (
	"errors"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"
)

// SetPolling returns a config file's text with poll.enabled set. Every other
// byte stays, and a file that does not parse is an error.
func SetPolling(file string, on bool) (string, error) {
	if _, problem := scan([]byte(file)); problem != nil {
		return "", errors.New(problem.String())
	}
	value, newline := strconv.FormatBool(on), "\n"
	if strings.Contains(file, "\r\n") {
		newline = "\r\n"
	}
	whole := file
	if file != "" && !strings.HasSuffix(file, "\n") {
		whole += newline
	}
	edited := "[poll]" + newline + "enabled = " + value + newline
	if file != "" {
		edited = whole + newline + edited
	}
	insert := func(at int, text string) { edited = whole[:at] + text + whole[at:] }

	// TOML has three ways to write a table, and the key must join the one in use.
	var parser unstable.Parser
	table := ""
	for parser.Reset([]byte(file)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind != unstable.KeyValue {
			var place unstable.Range
			if table, place = dotted("", node); table == "poll" {
				insert(int(place.Offset)+strings.Index(whole[place.Offset:], "\n")+1, "enabled = "+value+newline)
			}
			continue
		}
		prefix, pairs := table, []*unstable.Node{node}
		if key, _ := dotted(table, node); key == "poll" && node.Value().Kind == unstable.InlineTable {
			prefix, pairs = key, nil
			for children := node.Value().Children(); children.Next(); {
				pairs = append(pairs, children.Node())
			}
			insert(int(node.Value().Raw.Offset)+len("{"), " enabled = "+value+strings.Repeat(",", min(len(pairs), 1)))
		} else if table == "" && strings.HasPrefix(key, "poll.") {
			insert(int(node.Raw.Offset), "poll.enabled = "+value+newline)
		}
		for _, pair := range pairs {
			if key, place := dotted(prefix, pair); key == "poll.enabled" {
				after, end := place.Offset+place.Length, pair.Raw.Offset+pair.Raw.Length
				old := strings.TrimLeft(file[after:end], " \t=")
				return file[:int(end)-len(old)] + value + file[end:], nil
			}
		}
	}
	return edited, nil
}
