"""The names of months and days in any language, from Babel."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import regex
from babel import Locale, UnknownLocaleError, localedata

WORD = regex.compile(r"[\p{L}\p{M}]+")
PARTS_OF_A_YEAR = """week weeks wk woche kw semaine semana settimana quarter qtr quartal trimestre trimester kwartaal
kvartal квартал semester semestre half halbjahr term spring summer autumn fall winter frühling frühjahr sommer herbst
printemps été automne hiver primavera verano otoño invierno month monat mois mes day tag iii vii viii xii"""


def _names(calendar: Any) -> Iterator[tuple[int, str]]:
    """Of a locale's months or days, in each grammatical form, in full and shortened."""
    for context in ("format", "stand-alone"):
        for width in ("wide", "abbreviated"):
            for number, name in calendar[context][width].items():
                yield number, name.casefold().rstrip(".")


@cache
def _calendar_words() -> frozenset[str]:
    """It takes a second, so it is asked only about a cell that is no English date."""
    words = set(PARTS_OF_A_YEAR.split())
    for language in localedata.locale_identifiers():
        if len(language) == 2:
            locale = Locale(language)
            words.update(name for calendar in (locale.months, locale.days) for _, name in _names(calendar))
    return frozenset(words)


def is_calendar_word(word: str) -> bool:
    return word.casefold() in _calendar_words()


class Months:
    """One language's."""

    def __init__(self, language: str) -> None:
        try:
            locale = Locale.parse(language.replace("-", "_"))
        except (ValueError, UnknownLocaleError):
            raise ValueError(
                f"--date-language {language} is no known language: give a code, such as de or pt_BR"
            ) from None
        english = Locale("en")
        months, days = english.months["format"]["wide"], english.days["format"]["wide"]
        self._months = {name: months[number] for number, name in _names(locale.months)}
        # Spreadsheets and the C library shorten a month to three letters, where that is clear.
        for name, month in list(self._months.items()):
            if {other for start, other in self._months.items() if start[:3] == name[:3]} == {month}:
                self._months.setdefault(name[:3], month)
        self._days = {name: days[number] for number, name in _names(locale.days)}
        patterns = [*locale.date_formats.values(), *locale.datetime_formats.values()]
        quoted = regex.findall(r"'([^']+)'", " ".join(map(str, patterns)))
        self._fillers = set(WORD.findall(" ".join(quoted).casefold()))  # such as the "de" of Spanish dates
        self._pattern = regex.compile(
            r"(?<!\p{L})(\L<names>)(?![\p{L}\p{M}])", regex.I, names=[*self._months, *self._days]
        )

    def in_english(self, cell: str) -> str:
        """Of two names that could each be a month, as Spanish "mar" could, the first is the day's."""
        found = [name.casefold() for name in self._pattern.findall(cell)]
        month_at = max((at for at, name in enumerate(found) if name in self._months), default=None)
        english = (
            self._months[name] if at == month_at else self._days.get(name, name) for at, name in enumerate(found)
        )
        return self._pattern.sub(lambda _: next(english), cell)

    def plain(self, cell: str) -> str:
        """In English, and without the small words and the stops between the parts."""
        cell = WORD.sub(lambda word: "" if word[0].casefold() in self._fillers else word[0], self.in_english(cell))
        return regex.sub(r"(?<!\d)\.|\.(?!\d)", " ", cell)


months_of = lru_cache(Months)
