package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"bro-audit/metrics/policy"
	"bro-audit/reports"
)

func (a *app) policyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "policy",
		Short: "Show, start and publish a policy",
		Example: `  bro-audit policy init
  bro-audit policy show --preset blue`,
		Args: subcommandOnly,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	printer := func(use, short, example string, write func(*policy.Policy) error) *cobra.Command {
		var flags policyFlags
		sub := &cobra.Command{
			Use: use, Short: short, Example: "  " + example, Args: cobra.NoArgs,
			RunE: func(*cobra.Command, []string) error {
				p, err := flags.policyIn(a.dir)
				if err != nil {
					return err
				}
				return write(p)
			},
		}
		flags.flags(sub)
		return sub
	}
	cmd.AddCommand(
		a.policyInitCommand(),
		printer("show", "Print the effective policy, as a policy file",
			"bro-audit policy show > pinned.toml", func(p *policy.Policy) error {
				text, err := p.TOML()
				if err == nil {
					_, err = a.Out.Write(text)
				}
				return err
			}),
		printer("table", "Print the recovery table for a plugin's recovery skill",
			"bro-audit policy table >> skills/tmb_recovery/SKILL.md", func(p *policy.Policy) error {
				if len(p.Recoveries()) == 0 {
					return errors.New("the policy has no routes to make a table of; add a [[route]], or use --preset tmb")
				}
				return reports.RecoveryTable(a.Out, p)
			}),
		printer("instructions", "Print the lines that an MCP server's instructions should have",
			"bro-audit policy instructions --preset blue", func(p *policy.Policy) error {
				if len(p.Protects) == 0 {
					return errors.New("the policy protects no files; add a [[protect]], or use --preset blue")
				}
				return reports.Instructions(a.Out, p)
			}),
	)
	return cmd
}

func (a *app) policyInitCommand() *cobra.Command {
	preset := &choice{"tmb", policy.PresetNames()}
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write a commented " + policy.FileName + " into this folder",
		Example: "  bro-audit policy init --preset claude-code",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			f, err := os.OpenFile(policy.FileName, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
			if errors.Is(err, fs.ErrExist) {
				return fmt.Errorf("%s exists already, and was left as it is", policy.FileName)
			} else if err != nil {
				return err
			}
			_, err = f.WriteString(policy.Starter(preset.value))
			if err := errors.Join(err, f.Close()); err != nil {
				return err
			}
			return a.say("Wrote %s.", policy.FileName)
		},
	}
	cmd.Flags().Var(preset, "preset", "the `NAME` of the preset to extend")
	complete(cmd, "preset", policy.PresetNames())
	return cmd
}
