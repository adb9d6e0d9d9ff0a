package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// This file has the kinds of flag that check their own value.

// choice is a flag that takes one of a few words.
type choice struct {
	value    string
	accepted []string
}

func (c *choice) String() string { return c.value }
func (c *choice) Type() string   { return "FORMAT" }

func (c *choice) Set(s string) error {
	if !slices.Contains(c.accepted, s) {
		return fmt.Errorf("accepted: %s", strings.Join(c.accepted, ", "))
	}
	c.value = s
	return nil
}

// formatFlag adds --format, whose default is the first of formats.
func formatFlag(cmd *cobra.Command, formats ...string) *string {
	c := &choice{formats[0], formats}
	cmd.Flags().Var(c, "format", strings.Join(formats, ", "))
	complete(cmd, "format", formats)
	return &c.value
}

func complete(cmd *cobra.Command, flag string, words []string) {
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

// number is a flag with bounds, which knows whether it was given.
type number struct {
	value     *int
	low, high int
}

func (n *number) Type() string { return "N" }

func (n *number) String() string {
	if n.value == nil {
		return ""
	}
	return strconv.Itoa(*n.value)
}

func (n *number) Set(s string) error {
	value, err := strconv.Atoi(s)
	switch {
	case n.high > 0 && (err != nil || value < n.low || value > n.high):
		return fmt.Errorf("accepted: a whole number from %d to %d", n.low, n.high)
	case err != nil || value < n.low:
		return fmt.Errorf("accepted: a whole number, %d or more", n.low)
	}
	n.value = &value
	return nil
}

// date is a flag that takes a time in the user's zone, or an age.
type date struct {
	time.Time
	zone     *time.Location
	wholeDay bool // a bare day means its end
}

func (d *date) Type() string { return "DATE" }

func (d *date) String() string {
	if d.IsZero() {
		return ""
	}
	return d.Format(time.RFC3339)
}

func (d *date) Set(s string) (err error) {
	layouts := []string{time.DateOnly, time.RFC3339, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02T15:04"}
	for _, layout := range layouts {
		d.Time, err = time.ParseInLocation(layout, s, d.zone)
		if err == nil {
			if layout == time.DateOnly && d.wholeDay {
				d.Time = d.AddDate(0, 0, 1)
			}
			return nil
		}
	}
	if days, err := strconv.ParseUint(strings.TrimSuffix(s, "d"), 10, 16); err == nil && strings.HasSuffix(s, "d") {
		d.Time = time.Now().AddDate(0, 0, -int(days))
		return nil
	}
	if age, err := time.ParseDuration(s); err == nil && age > 0 {
		d.Time = time.Now().Add(-age)
		return nil
	}
	return errors.New(`accepted: 2026-05-17, "2026-05-17 09:30", an RFC 3339 time, or an age such as 7d or 12h`)
}

// text is a flag that takes a text, or a list of them.
type text struct {
	pflag.Value
	name  string
	isSet bool
	warn  func(format string, args ...any)
}

// String leaves out the brackets of an empty list, which the help would show as a default.
func (t *text) String() string { return strings.TrimPrefix(t.Value.String(), "[]") }

// Set refuses an empty value, as an unset variable gives: the check that it was to ask for would be dropped.
func (t *text) Set(s string) error {
	if items := strings.Split(s, ","); strings.TrimSpace(s) == "" || t.Type() == "stringSlice" && slices.Contains(items, "") {
		return errors.New("it is empty; is a variable unset?")
	}
	if t.isSet && t.Type() == "string" && t.String() != s {
		t.warn("--%s takes one value, so %s is left out", t.name, t.String())
	}
	t.isSet = true
	return t.Value.Set(s)
}

// checkTexts makes a text of each such flag of a command, and of those below it.
func (a *app) checkTexts(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if strings.HasPrefix(f.Value.Type(), "string") && f.Name != "matcher" { // where empty means every tool
			f.Value = &text{Value: f.Value, name: f.Name, warn: a.warn}
			if f.DefValue == "[]" {
				f.DefValue = ""
			}
		}
	})
	for _, sub := range cmd.Commands() {
		a.checkTexts(sub)
	}
}
