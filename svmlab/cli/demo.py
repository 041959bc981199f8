"""`svmlab demo`: the four formulations, each solved, cross-checked, verified and drawn."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from svmlab.cli.common import FAILED, LangOption, create, echo, running
from svmlab.words.phrases import say


def demo(
    directory: Annotated[Path, Argument(metavar="DIR", help="Where to write the figures.")] = Path(
        "svmlab-demo"
    ),
    lang: LangOption = "en",
) -> None:
    """Solve four formulations by CVXPY and by SMO, check the KKT conditions and draw them."""
    with running(lang):
        from rich.rule import Rule
        from rich.text import Text

        from svmlab import RBF, Problem, check_kkt, cross_check, plot
        from svmlab.gallery import data
        from svmlab.plot.fonts import require_font
        from svmlab.plot.saving import rendered

        require_font(lang)
        directory.mkdir(parents=True, exist_ok=True)
        hard, soft = data.band(), data.intruders()
        curved = Problem(*data.moons(13, noise=0.05), C=10, kernel=RBF(gamma=1))
        lessons = [
            ("hard_margin_primal", hard, "primal", plot.margin),
            ("hard_margin_dual", hard, "dual", plot.forces),
            ("soft_margin_dual", soft, "dual", plot.slack),
            ("kernel_dual", curved, "dual", plot.boundary),
        ]
        passed = []
        for number, (name, problem, method, draw) in enumerate(lessons, 1):
            echo("", Rule(Text(f"{number}. {say(f'demo.{name}', lang)}", "bold"), align="left"))
            echo(say(f"demo.{name}_program", lang), repr(problem), "")
            comparison = cross_check(problem, lang=lang)
            solution = comparison.solutions[method]
            report = check_kkt(solution, lang=lang)
            passed.append(comparison.ok and report.ok)
            # The first table has compared the primal with its dual already.
            echo(report if name == "hard_margin_dual" else comparison)
            if name == "soft_margin_dual":
                echo("", report)

            figure = draw(solution, plot.Slide().panel(), lang=lang).figure
            path = directory / f"{number}_{name}{'' if lang == 'en' else f'_{lang}'}.png"
            ours = create(path, rendered(figure, "png"))
            echo(say("demo.figure" if ours else "demo.kept", lang, path=path))
        echo("", say("demo.passed" if all(passed) else "demo.failed", lang))
        raise typer.Exit(0 if all(passed) else FAILED)
