def test_commander(read):
    cli = """
        #!/usr/bin/env node
        const { Command } = require("commander")
        const program = new Command()
        program.name("string-util").version("0.8.0")
        program.command("split").argument("<string>").action((text) => show(text.split()))
        const join = program.command("join <parts...>")
        join.action(joinAll)
        // program.command("trim").action(trim)
        function joinAll(parts) { show(parts.join()) }
        function trim(text) { show(text.trim()) }
        program.parse()
    """
    reading = read({"tool.js": cli})
    assert reading.served == {"split": "", "join": "joinAll"}
    assert reading.dead == {"trim"}


def test_a_commander_command_runs_only_once_it_is_added(read):
    commands = """
        import { Command } from "commander"
        export const brew = new Command("brew").action(() => heat())
        export const pour = new Command("pour").action(() => tilt())
    """
    cli = """
        import { program } from "commander"
        import { brew, pour } from "./commands"
        program.addCommand(brew).parse()
    """
    reading = read({"commands.js": commands, "cli.js": cli})
    assert (reading.served, reading.unserved) == ({"brew": ""}, {"pour"})


def test_yargs(read):
    cli = """
        import yargs from "yargs"
        function serve(argv) { listen(argv.port) }
        yargs(process.argv).command("serve [port]", "start the server", {}, serve).parse()
    """
    assert read({"cli.js": cli}).served == {"serve": "serve"}
