// What a reply of POST /answer amounts to.

const LEAST_SCORE = 0.01;

/** The candidates that are worth showing, best first. The rest are scraps. */
export const likely = (reply) => reply.candidates.filter(({ score }) => score >= LEAST_SCORE);

export const hasAnswer = (reply) => reply.answer !== null && reply.score >= LEAST_SCORE;

export const alwaysAnswers = (reply) => reply.no_answer_score === null;

export function outcome(reply) {
  if (reply.answer === null) return "The text doesn't say";
  return hasAnswer(reply) ? reply.answer : "No likely answer";
}
