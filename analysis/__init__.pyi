from .shared import Screen as Screen
from .shared import UserError as UserError
from .shared import read_session as read_session
from .shared import read_table as read_table
from .shared import write_table as write_table
