"""Pure: a suite, a schema and a dialect give statements, and their rows give results.

naming and bind: each check becomes a rule. judge: each rule asks for measures, in rounds, and gives a verdict.
tuning: some measures are answered by cheaper ones. fuse: measures become as few statements as the engine allows.
grade: a verdict becomes a result.
"""

from insitu.plan.bind import Bound, bind
from insitu.plan.grade import to_result
from insitu.plan.judge import build_plan
from insitu.plan.naming import named_checks
from insitu.plan.rounds import Answer, AnswerCoroutine, Task

__all__ = ["Answer", "AnswerCoroutine", "Bound", "Task", "bind", "build_plan", "named_checks", "to_result"]
