"""One folder to a feature: `routes.py` is HTTP only, `service.py` plain functions, `tasks.py` the worker's part."""
