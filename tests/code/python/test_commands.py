def test_click(read):
    cli = """
        import click

        @click.group()
        def cli(): pass

        @cli.command()
        @click.option("--count", default=1)
        def init_db(count): create(count)

        @cli.command("drop")
        def remove(): destroy()

        @click.command()
        def sync(): pull()

        @click.command()
        def forgotten(): push()

        cli.add_command(sync)

        if __name__ == "__main__":
            cli()
    """
    reading = read({"tool.py": cli})
    assert reading.served == {"init-db": "init_db", "drop": "remove", "sync": "sync"}
    assert reading.unserved == reading.dead == {"forgotten"}


def test_typer(read):
    group = "import typer\napp = typer.Typer()\n@app.command()\ndef {}(name: str): save(name)"
    main = """
        import typer
        import items, users

        app = typer.Typer()
        app.add_typer(items.app, name="items")
        # app.add_typer(users.app, name="users")

        if __name__ == "__main__":
            app()
    """
    reading = read(
        {"main.py": main, "items.py": group.format("sell_all"), "users.py": group.format("ban")}
    )
    assert reading.served == {"items": "app", "sell-all": "sell_all"}
    assert reading.unserved == {"ban"}


def test_argparse(read):
    main = """
        import argparse

        def foo(args): print(args.x * args.y)
        def bar(args): show(args.z)
        def baz(args): show(args.z)

        parser = argparse.ArgumentParser()
        subparsers = parser.add_subparsers(required=True)
        sub = subparsers.add_parser("foo")
        sub.set_defaults(func=foo)
        sub = subparsers.add_parser("plain")
        sub = subparsers.add_parser("bar", help="show")
        sub.set_defaults(func=bar)
        args = parser.parse_args()
        args.func(args)
    """
    reading = read({"tool.py": main})
    assert reading.served == {"foo": "foo", "plain": "sub", "bar": "bar"}
    assert reading.dead == {"baz"}
