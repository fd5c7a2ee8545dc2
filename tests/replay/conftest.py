from tests.server.conftest import app, client, display, equipment, stranger  # noqa: F401
