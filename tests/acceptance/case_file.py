"""Reads a case, and writes its files out. README.md describes the format."""

import difflib
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path

ON_THE_CHECK = ("exit", "want", "never", "only", "problem", "skipped", "suppressed", "read")
DIRECTIVES = ("args", "stdin", "save", *ON_THE_CHECK, "examined", "unjudged", "modelled")
DIRECTIVE = re.compile(rf"({'|'.join(DIRECTIVES)}): +(\S.*)")
LABELLED_LINE = re.compile(r"\s*([\w-]+)\s*:.*")
FILE_HEADER = re.compile(r"^-- (\S.*?) --\n", re.MULTILINE)
SAVED_AS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "utf16": lambda data: data.decode().encode("utf-16"),
    "no-final-newline": lambda data: data.rstrip(b"\r\n"),
}


class MalformedCase(Exception):
    pass


@dataclass
class Case:
    directives: list[tuple[str, list[str]]] = field(default_factory=list)
    files: dict[str, str] = field(default_factory=dict)

    def each(self, name: str) -> list[list[str]]:
        return [words for key, words in self.directives if key == name]

    def first(self, name: str, default: list[str]) -> list[str]:
        return next(iter(self.each(name)), default)


def looks_like_directive(line: str) -> bool:
    label = LABELLED_LINE.fullmatch(line)
    return bool(label and difflib.get_close_matches(label[1].lower(), DIRECTIVES, cutoff=0.7))


def read_directives(head: str) -> list[tuple[str, list[str]]]:
    directives = []
    for line in filter(str.strip, head.splitlines()):
        if match := DIRECTIVE.fullmatch(line):
            try:
                directives.append((match[1], shlex.split(match[2])))
            except ValueError as error:
                raise MalformedCase(f"{error}: {line}") from error
        elif directives or looks_like_directive(line):
            raise MalformedCase(f"not a directive: {line}")
    return directives


def read_case(path: Path) -> Case:
    head, *rest = FILE_HEADER.split(path.read_text(encoding="utf-8"))
    names, texts = rest[::2], rest[1::2]
    if len(set(names)) < len(names):
        raise MalformedCase("two files have one name")
    return Case(read_directives(head), dict(zip(names, texts, strict=True)))


def unpack(case: Case, folder: Path) -> None:
    forms = {name: how for name, *how in case.each("save")}
    for name, text in case.files.items():
        data = text.encode()
        for form in forms.get(name, []):
            data = SAVED_AS[form](data)
        target = folder / name
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(data)
