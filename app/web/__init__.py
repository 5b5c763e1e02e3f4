"""The FastAPI application: routes, middleware, schemas, errors and metrics."""
