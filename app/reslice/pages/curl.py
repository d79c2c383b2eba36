"""The shell command that makes a page's request to the API."""

import shlex

from pydantic import BaseModel

from reslice.pages.tool import Hosting, Sheet
from rewrite_core.export import Export, File


def curl_sheet(origin: str, hosting: Hosting, endpoint: str, request: BaseModel) -> Sheet:
    """`origin` comes from the browser, which alone knows the address in front of a proxy.

    The JSON is one line in a quoted here-document, so the shell expands nothing in it and no line can end it early.
    """
    address = shlex.quote(f"{origin}{hosting.root}/api/v1/{endpoint}")
    body = request.model_dump_json(exclude_defaults=True)
    command = f"curl --silent --show-error --header 'Content-Type: application/json' --data-binary @- --url {address}"
    script = File("request.sh", "text/x-shellscript", f"{command} <<'JSON'\n{body}\nJSON\n")
    return Sheet("The same request with curl", Export([script]))
