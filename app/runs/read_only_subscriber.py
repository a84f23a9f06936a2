"""A read-only WebSocket subscription to another user's run."""

from glassnet.core.errors import InputError
from glassnet.core.i18n import _
from glassnet.core.tables.registry import TableFinder

from ..identity import Principal
from . import messages
from .controller import RunController
from .subscriber import Connection, Subscriber

READ_ONLY_MESSAGE = _("You can watch this run, but only its owner can control it. Start a copy of your own.")


class ReadOnlySubscriber(Subscriber):
    def __init__(
        self,
        socket: Connection,
        run: RunController,
        language: str,
        user: Principal,
        find_table: TableFinder | None = None,
    ) -> None:
        super().__init__(socket, run, language, find_table)
        self.user = user

    async def _execute_command(self, message: messages.RunMessage) -> None:
        if not isinstance(message, messages.Watch):
            raise InputError("", READ_ONLY_MESSAGE)
        await super()._execute_command(message)
