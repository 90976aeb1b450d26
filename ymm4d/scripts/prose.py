"""Scripts written as name「serif」, name『serif』 or name: serif."""

import re
from collections.abc import Iterator, Sequence

from ymm4d.scripts.script import Script, ScriptLine, excerpt, refusal, spoken, tidy

_OPENING = re.compile(r"(?P<name>[^「『:：。、]{0,60}?)\s*(?P<mark>[「『]|(?<!\d)[:：](?!//)|[:：](?![\d/]))\s*")
_CLOSERS = {"「": "」", "『": "』"}
_RULE = re.compile(r"[-=*_]{3,}")

Numbered = Iterator[tuple[int, str]]


def read_prose(lines: Sequence[str], script: Script) -> None:
    numbered = iter(list(enumerate(map(tidy, lines), 1))[_front_matter(lines, script) :])
    for number, line in numbered:
        if not line or line.startswith("#") or _RULE.fullmatch(line):
            continue
        opening = _OPENING.match(line)
        if opening is None or _is_narration(opening, script):
            script.add(ScriptLine(number, script.speaker(number, "", line, "name「serif」"), spoken(line)))
            continue
        speaker, rest = script.speaker(number, opening["name"], line, "name「serif」"), line[opening.end() :]
        if opening["mark"] not in _CLOSERS:
            is_one_quotation = re.fullmatch("「[^「」]*」", rest)
            script.add(ScriptLine(number, speaker, spoken(rest[1:-1] if is_one_quotation else rest)))
            continue
        serif = _quoted(number, rest, opening["mark"], numbered, script)
        parts = serif.split("\n") if opening["mark"] == "『" else [serif]
        for offset, part in enumerate(parts):
            if part.strip() or len(parts) == 1:
                script.add(ScriptLine(number + offset, speaker, spoken(part)))


def _front_matter(lines: Sequence[str], script: Script) -> int:
    """How many lines it takes. Dialogue between two rules is no front matter."""
    ends = [index for index, line in enumerate(lines[:100]) if line.strip() == "---"]
    if len(ends) < 2 or ends[0] != 0:
        return 0
    openings = (_OPENING.match(line.strip()) for line in lines[1 : ends[1]])
    is_dialogue = any(each and (each["mark"] in _CLOSERS or script.is_name(each["name"])) for each in openings)
    return 0 if is_dialogue else ends[1] + 1


def _is_narration(opening: re.Match[str], script: Script) -> bool:
    """A sentence that merely has a quotation in it."""
    closer = _CLOSERS.get(opening["mark"])
    rest = opening.string[opening.end() :]
    return bool(script.narrator and closer and closer in rest[:-1] and not script.is_name(opening["name"]))


def _quoted(number: int, line: str, opener: str, following: Numbered, script: Script) -> str:
    """The serif up to its closing bracket, which may be on a later line."""
    closer, depth, at = _CLOSERS[opener], 1, number
    parts: list[str] = []
    unclosed = refusal(
        number, f"opens a {opener} that is never closed. Add {closer}, or write \\{opener} for a lone one."
    )
    while True:
        for bracket in re.finditer(rf"(?<!\\)[{opener}{closer}]", line):
            depth += 1 if bracket[0] == opener else -1
            if depth == 0:
                if after := line[bracket.end() :].strip():
                    problem = (
                        f"goes on after its {closer} ({excerpt(after)}). Move that inside, or to a line of its own."
                    )
                    raise refusal(at, problem)
                return re.sub(r"\\([「」『』])", r"\1", "\n".join([*parts, line[: bracket.start()]]))
        parts.append(line)
        at, line = next(following, (0, ""))
        opening = _OPENING.match(line)
        if not at or (opening and script.is_name(opening["name"])):
            raise unclosed
