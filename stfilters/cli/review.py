from collections.abc import Iterable
from pathlib import Path

from stfilters.cli.filters import EXPORTS, whole_input_command
from stfilters.cli.options import side_file_option
from stfilters.formats.exports import table
from stfilters.pipeline import Pipeline
from stfilters.projection.review import QUESTION_COLUMNS, Review, questions, votes
from stfilters.stream.readers import read_table
from stfilters.stream.run import Run


@whole_input_command
@side_file_option("--answers", "Apply the answers in this CSV. May be repeated.", multiple=True)
def review(run: Run, answers: tuple[Path, ...], answers_encoding: str | None) -> Iterable[str] | None:
    """Write projected spans as questions for people, or apply their answers.

    Example: stfilters review de.jsonl > questions.csv; stfilters review --answers answers.csv de.jsonl
    """
    run.output_format("jsonl" if answers else "csv", exports=EXPORTS if answers else ())
    if not answers:
        return table(iter(questions(run.posts())), blank={})
    tables = {
        path: read_table(path, QUESTION_COLUMNS, answers_encoding, "--answers-encoding", run.warn) for path in answers
    }
    rows = ((f"{path}: line {line}", row) for path, numbered in tables.items() for line, row in numbered)
    stage = Review(votes(rows, run.warn))
    if not stage.unmatched:
        run.warn("the answer column is empty, so no span is removed")
    run.options = run.options._replace(jobs=1)  # Other processes could not tell which answers were left over.
    run.filter(Pipeline([stage]))
    if stage.unmatched:
        run.warn(f"{len(stage.unmatched)} answered questions match no span; give the records that they were made from")
    return None
