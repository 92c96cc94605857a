def test_clap_derive(read):
    main = """
        use clap::{Parser, Subcommand};
        #[derive(Parser)]
        #[command(version, about)]
        struct Cli { #[command(subcommand)] command: Commands }
        #[derive(Subcommand)]
        enum Commands {
            /// Adds files
            Add { name: Option<String> },
            DryRun,
            #[command(name = "rm")]
            Remove(RemoveArgs),
            #[command(external_subcommand)]
            Other(Vec<String>),
        }
        #[derive(Subcommand)]
        enum Forgotten { Purge }
        fn main() { run(Cli::parse()) }
    """
    reading = read({"src/main.rs": main})
    assert (set(reading.served), reading.unserved) == ({"add", "dry-run", "rm"}, {"purge"})


def test_clap_builder(read):
    main = """
        use clap::Command;
        fn main() {
            Command::new("git")
                .about("A fictional versioning CLI")
                .subcommand(Command::new("clone").about("Clones repos"))
                .subcommand(Command::new("stash").subcommand(Command::new("pop")))
                .get_matches();
            std::process::Command::new("ls").spawn();
        }
    """
    assert set(read({"src/main.rs": main}).served) == {"clone", "stash", "pop"}
