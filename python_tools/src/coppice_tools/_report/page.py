"""Puts the sections together."""

from collections.abc import Callable, Iterator
from functools import partial
from importlib import resources
from pathlib import Path

from .._files import PathLike, is_report, record_as_result, replacing
from .._results import Results
from .._studies import Sweep
from .._study_folder import TABLE_FILE
from . import coefficients, facts, histories, pictures, study
from .markup import Markup, joined, notice, tag

Section = Callable[[], Iterator[Markup]]

OF_A_RUN = {
    "Warnings": facts.warnings,
    "Results": facts.outcome,
    "Coefficients": coefficients.coefficients,
    "Pictures": pictures.pictures,
    "Slices": pictures.slices,
    "Forces": histories.forces,
    "Convergence": histories.convergence,
    "Probes": histories.probes,
    "Timings": facts.timings,
    "Set-up": facts.set_up,
}
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def content_of(section: Section) -> Markup:
    """A damaged or edited file costs only its own section."""
    try:
        return joined(section())
    except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
        return notice("error", f"This cannot be shown: {error}")


def page(title: str, status: str, sections: dict[str, Section]) -> str:
    contents = {name: content for name, section in sections.items() if (content := content_of(section))}
    head = [
        tag("meta", charset="utf-8"),
        tag("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("meta", **{"http-equiv": "Content-Security-Policy"}, content=POLICY),
        tag("title", title),
        tag("style", Markup(resources.files(__package__).joinpath("style.css").read_text(encoding="utf-8"))),
    ]
    body = [
        tag("h1", title, tag("span", status, class_=f"status {status}")),
        tag("nav", *(tag("a", name, href=f"#{number}") for number, name in enumerate(contents))),
        *(tag("section", tag("h2", name), contents[name], id=str(number)) for number, name in enumerate(contents)),
    ]
    return f"<!DOCTYPE html>\n{tag('html', tag('head', *head), tag('body', *body), lang='en')}\n"


def report(results: Results | Sweep | PathLike, file: PathLike | None = None) -> Path:
    """Writes one self-contained HTML page about a run or a study. Default: `report.html` in its folder."""
    folder = results.folder if isinstance(results, Results | Sweep) else Path(results).resolve()
    if folder.is_file():
        folder = folder.parent
    sections: dict[str, Section]
    if (folder / TABLE_FILE).is_file() and not (folder / "summary.json").exists():
        status = "study"
        sections = {"Grid convergence": partial(study.estimate, folder), "Runs": partial(study.runs, folder)}
    else:
        opened = Results(folder)
        status, sections = opened.status, {name: partial(section, opened) for name, section in OF_A_RUN.items()}
    target = folder / "report.html" if file is None else Path(file).absolute()
    if target.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"the name of a report ends in .html, and {target.name} does not")
    if file is None and target.exists() and not is_report(target):
        raise FileExistsError(f"{target} is no report of Coppice's, so it stays; give the report another name")
    target.parent.mkdir(parents=True, exist_ok=True)
    with replacing(target) as unfinished:
        unfinished.write_text(page(folder.name, status, sections), encoding="utf-8", errors="replace")
    if file is None:
        record_as_result(target)
    return target
