"""The app: pages in a browser over the functions in `cli/actions/`.

Each page is a module here with a `routes`, and is imported when it is first asked for.
"""
