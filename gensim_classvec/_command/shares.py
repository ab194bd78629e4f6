"""`classvec shares`."""

from typing import Any

import click

from .._support.files import is_html
from .console import show_json, show_table
from .options import ENCODER, FILE, JSON, LABELS, MODEL, Command, check_output, load_classifier, reading


@click.command(cls=Command)
@MODEL
@FILE
@LABELS
@click.option("--by", metavar="COLUMN", help="Give the shares for each of its values, such as each month.")
@click.option("-o", "--output", metavar="OUT.html", help="A page that draws them; or a table, such as OUT.csv.")
@ENCODER
@reading(labels=True)
@JSON
def shares(
    model: str,
    file: str,
    labels: tuple[str, ...],
    by: str | None,
    output: str | None,
    encoder: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Print each class's share of FILE, with a 95% interval that a random sample of labelled rows makes right.

    \b
    Example:
      classvec suggest model posts.csv --top 0 --check 200 -o checked.csv    # then type a label in each row
      classvec shares model posts.csv --labels checked.csv --by month -o shares.html
    """
    from .._tables import writing
    from ..rounds import shares_file

    is_page = output is not None and is_html(output)
    if output is not None:
        check_output(output, model, file, *labels)
    if is_page:
        from ..report import write_shares
    elif output is not None:
        writing.check_format(output)
    overall, grouped = shares_file(load_classifier(model, encoder), file, labels, by, **options)
    if output is not None and is_page:
        write_shares(overall, grouped, output, by or "")
    elif output is not None:
        writing.write([overall if grouped is None else grouped], output, False, True, None)
    tables = {"overall": overall} | ({} if grouped is None else {"by": grouped})
    if as_json:
        return show_json({name: table.to_dict("records") for name, table in tables.items()})
    for table in tables.values() if output != "-" else ():
        show_table([by or "" if name == "by" else name for name in table.columns], table.itertuples(index=False))
        click.echo()
