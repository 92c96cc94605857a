"""Puts real compilers first on PATH for one test."""

import os
import re
import subprocess

from programs import need


def put_first_on_path(monkeypatch, folder):
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def use_go(monkeypatch):
    put_first_on_path(monkeypatch, need("go", apt=["golang-go"], conda=["go-nocgo"]).parent)


def use_cargo(monkeypatch):
    put_first_on_path(monkeypatch, need("cargo", apt=["cargo-web"], conda=["rust"]).parent)


def use_llvm_tools(monkeypatch):
    about = subprocess.run(["rustc", "-vV"], capture_output=True, text=True, check=True).stdout
    llvm = re.search(r"LLVM version: (\d+)", about)[1]
    tool = need(f"llvm-cov-{llvm}", apt=[f"llvm-{llvm}"], conda=[f"llvm-tools={llvm}"])
    put_first_on_path(monkeypatch, tool.parent)
