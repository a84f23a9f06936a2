"""Print the server's OpenAPI document, without starting workers or opening a database.

OpenAPI does not describe WebSockets, so the run socket's client messages are added as `RunMessage`.
"""

import json
from pathlib import Path
from unittest.mock import MagicMock

from pydantic import TypeAdapter

from glassnet.app.runs.messages import RunMessage
from glassnet.app.server import create_app
from glassnet.app.settings import Settings

settings = Settings("127.0.0.1", 0, Path(), None, 0)
document = create_app(settings, MagicMock(), MagicMock(), MagicMock()).openapi()

# The prefix prevents collisions with the REST API's schemas.
message_schema = TypeAdapter(RunMessage).json_schema(ref_template="#/components/schemas/Socket{model}")
schemas = document["components"]["schemas"]
schemas |= {f"Socket{name}": schema for name, schema in message_schema.pop("$defs").items()}
schemas["RunMessage"] = message_schema
print(json.dumps(document))
