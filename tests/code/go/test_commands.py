COMMAND = """
package cmd
import "github.com/spf13/cobra"
var {0}Cmd = &cobra.Command{{Use: "{0} [name]", RunE: {0}}}
func {0}(cmd *cobra.Command, args []string) error {{ return work(args) }}
func init() {{
    {0}Cmd.Flags().Bool("force", false, "")
    {1}rootCmd.AddCommand({0}Cmd)
}}
"""


def test_a_cobra_command_runs_only_once_it_is_added(read):
    root = """
        package cmd
        import "github.com/spf13/cobra"
        var rootCmd = &cobra.Command{Use: "hugo"}
        func Execute() error { return rootCmd.Execute() }
    """
    reading = read(
        {
            "main.go": 'package main\nimport "example.com/shop/cmd"\nfunc main() { cmd.Execute() }',
            "cmd/root.go": root,
            "cmd/serve.go": COMMAND.format("serve", ""),
            "cmd/purge.go": COMMAND.format("purge", "// "),
        }
    )
    assert (reading.served, reading.unserved) == ({"serve": "serve"}, {"purge"})
    assert reading.dead == {"purgeCmd", "purge"}


def test_cobra_commands_made_inside_functions(read):
    main = """
        package main
        import "github.com/spf13/cobra"
        func newRootCmd() *cobra.Command {
            rootCmd := &cobra.Command{Use: "app"}
            echo := &cobra.Command{Use: "echo", Run: func(c *cobra.Command, a []string) { say(a) }}
            rootCmd.AddCommand(echo)
            return rootCmd
        }
        func main() { newRootCmd().Execute() }
    """
    assert read({"main.go": main}).served == {"echo": ""}


def test_a_cobra_root_made_in_main_is_no_command(read):
    main = """
        package main
        import "github.com/spf13/cobra"
        func main() {
            var cmdPrint = &cobra.Command{Use: "print [text]"}
            var rootCmd = &cobra.Command{Use: "app"}
            rootCmd.AddCommand(cmdPrint)
            rootCmd.Execute()
        }
    """
    assert set(read({"main.go": main}).served) == {"print"}
