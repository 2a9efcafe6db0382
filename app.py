"""`python app.py` opens the app; a WSGI server can load `app:server`."""

import sys

if __name__ == "__main__":
    from itlviz.cli import main

    sys.exit(main(["serve", *sys.argv[1:]]))
else:
    from itlviz.web.application import create_app

    app = create_app()
    server = app.server
