"""The background questions that a magazine or a web block asks by itself."""

from collections.abc import Iterable

from .blocks import Block
from .blocks.magazine import MagazineBlock
from .blocks.questions import QuestionsBlock
from .blocks.web import WebBlock
from .question_sets import AGE_LIMITS
from .questions import ChoiceQuestion, NumberQuestion
from .texts import Texts

Demographic = NumberQuestion | ChoiceQuestion


def demographics_of(block: Block, texts: Texts) -> list[Demographic]:
    youngest, oldest = AGE_LIMITS
    common: dict[str, Demographic] = {
        "age": NumberQuestion.model_construct(
            name="age", text=texts.age, min=youngest, max=oldest, decimals=0
        ),
        "gender": _choice("gender", texts.gender, texts.gender_options),
    }
    if isinstance(block, MagazineBlock) and block.demographics:
        return list(common.values())
    if isinstance(block, WebBlock):
        own = block.texts
        questions = common | {
            "attitude": _choice("attitude", own.attitude, own.attitude_options),
            "employment": _choice("employment", own.employment, own.employment_options),
            "income": _choice("income", own.income, own.income_options),
        }
        return [questions[name] for name in block.demographics]
    return []


def _choice(name: str, text: str, options: Iterable[str]) -> ChoiceQuestion:
    return ChoiceQuestion.model_construct(name=name, text=text, options=list(options))


def demographics_to_ask(block: Block, session: list[Block], texts: Texts) -> list[Demographic]:
    """Without those that the lab asks anywhere in this person's session, or that an earlier block has."""
    place = [one.name for one in session].index(block.name)
    earlier = [question for one in session[:place] for question in demographics_of(one, texts)]
    own = [question for one in session if isinstance(one, QuestionsBlock) for question in one.questions]
    taken = {question.name for question in (*earlier, *own)}
    return [question for question in demographics_of(block, texts) if question.name not in taken]
