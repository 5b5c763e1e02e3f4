"""Stands in for the question-answering pipeline that `transformers` had."""

from coattend.model.pipeline.task import QuestionAnswering, pipeline

__all__ = ["QuestionAnswering", "pipeline"]
