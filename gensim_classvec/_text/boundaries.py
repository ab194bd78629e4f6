"""Where the words are in a run of characters that has no space. NLTK splits what lies between them."""

from collections.abc import Iterator

import regex

LETTER = r"[\p{L}\p{M}\p{N}]"
# None of these is a common English word, so "delivery.They" and "good.so" are two words each.
ENDINGS = """com org net edu gov mil int info biz io co ly tv fm ai app dev
eu uk fr nl pl ru cn jp br au ca ch cz dk fi gr hu ie kr mx nz pt ro tr ua za de es se
pdf doc docx xls xlsx ppt csv txt html htm php js py exe zip jpg jpeg png gif mp3 mp4"""
EMOTICON = rf"(?:[<>]?[:;=]|(?<!{LETTER})8)[-o*']?[dDpP](?!{LETTER})|(?<!{LETTER})D:(?!{LETTER})|[:;=]o[()]"
PIECE = regex.compile(
    rf"""
      (?P<link> (?i:https?://|www\.)\S+ | [A-Za-z0-9.-]+\.(?:\L<endings>|[a-z]{{2}})/\S* | <[^>]+> )
    | (?P<whole>
          [\w.+-]{{1,64}}@[\w-]+(?:\.[\w-]+)+
        | [A-Za-z0-9]+(?:[.-][A-Za-z0-9]+)*\.(?:\L<endings>|(?i:com|org|edu|gov))(?!{LETTER}|['-]\p{{L}})
        | {EMOTICON}
        | @\w+
        | \#+(?=\w*\p{{L}})\w+(?:['-]\w+)*
      )
    | (?P<number> \d+(?:[.,:/]\d+)+ )
    | (?P<word> {LETTER}+(?:['_-]{LETTER}+)* )
    """,
    regex.VERBOSE,
    endings=ENDINGS.split(),
)
HAS_LETTER = regex.compile(r"\p{L}")
HYPHEN = regex.compile(rf"(?<={LETTER})[\u058a\u1806\u2010\u2011\u2012\u2043\u2212\u2e17\ufe63\uff0d](?={LETTER})")
KEEPS_CASE = regex.compile(rf"{EMOTICON}|.*://.*|[\w.-]+\.[A-Za-z]{{2,}}/.*")


def plain_hyphens(text: str) -> str:
    """Each of Unicode's hyphens inside a word becomes the one that people type. A dash stays a dash."""
    return text if text.isascii() else HYPHEN.sub("-", text)


def pieces(run: str) -> Iterator[tuple[str, bool]]:
    """The parts of the run in order, and whether each is known to be one token."""
    done = 0
    for found in PIECE.finditer(run):
        if found["number"] or found["word"] and not HAS_LETTER.search(found[0]):
            continue
        if done < found.start():
            yield run[done : found.start()], False
        yield found[0], not found["link"]
        done = found.end()
    if done < len(run):
        yield run[done:], False
