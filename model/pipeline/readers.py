"""A reader's answers in the pipeline's terms."""

from coattend.model.answers import Answer
from coattend.model.errors import InputError
from coattend.model.pipeline.arguments import Found, Parameters
from coattend.model.query import Query
from coattend.model.reader import SMALLEST_WINDOW, Reader

_SPECIAL_TOKENS = 3  # max_seq_len counts those around the question and the text
_QUESTION_CHARACTERS = 20_000  # more than any question within the limit has


def as_query(reader: Reader, question: str, context: str, parameters: Parameters) -> Query:
    tokens, window = reader.tokenizer.question(question[:_QUESTION_CHARACTERS]), None
    if parameters.max_question_len is not None and parameters.max_question_len < len(tokens):
        tokens = tokens[: parameters.max_question_len]
        question = question[: tokens.ends[-1]]
    reader.limits.check_question(len(tokens))
    if parameters.max_seq_len is not None:
        window = parameters.max_seq_len - len(tokens) - _SPECIAL_TOKENS
        if window < SMALLEST_WINDOW:
            least = len(tokens) + _SPECIAL_TOKENS + SMALLEST_WINDOW
            raise InputError(f"max_seq_len must be at least {least} for this question.")
    return Query(
        question,
        context,
        top_k=parameters.top_k,
        max_answer_len=parameters.max_answer_len,
        no_answer_threshold=None if parameters.handle_impossible_answer else 1,
        window=window,
        overlap=parameters.doc_stride,
    )


def as_found(answer: Answer) -> list[Found]:
    """A refusal is an empty answer before the candidates."""
    found = [
        Found(score=span.score, start=span.start, end=span.end, answer=span.answer)
        for span in answer.candidates
    ]
    if not answer and answer.no_answer_score is not None:
        found.insert(0, Found(score=answer.no_answer_score, start=0, end=0, answer=""))
    return found
