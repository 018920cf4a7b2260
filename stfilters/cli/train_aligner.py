from stfilters.cli.filters import model_path, whole_input_command
from stfilters.cli.options import pretokenized_option, to_option
from stfilters.projection import training
from stfilters.stream.run import Run


@whole_input_command
@to_option
@pretokenized_option
def train_aligner(run: Run, to: str, pretokenized: bool) -> None:
    """Train a word aligner for any two languages, on records that have `text` and `translation`.

    Example: stfilters train-aligner --lang en --to fr pairs.jsonl -o en-fr.stf
    """
    path = model_path(run)
    training.train_aligner(run.posts(), to, pretokenized).save(path)
