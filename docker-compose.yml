# With an NVIDIA GPU:  docker compose up
# Without one:         docker compose up cpu

x-service: &service
  build: .
  ports:
    - "${COATTEND_PUBLISH:-127.0.0.1:8000}:8000"
  restart: on-failure
  # Longer than the deadline of 120 s, so that every accepted request is finished.
  stop_grace_period: 130s
  security_opt:
    - no-new-privileges:true
  cap_drop:
    - ALL

# Passed on from the shell or a .env file, when set there.
x-environment: &environment
  COATTEND_ALLOWED_HOST:
  COATTEND_API_KEY:
  COATTEND_CORS_ORIGIN:
  COATTEND_MODEL:
  COATTEND_THREADS:

services:
  gpu:
    <<: *service
    environment:
      <<: *environment
      COATTEND_DEVICE: cuda
    deploy:
      resources:
        reservations:
          devices:
            - driver: nvidia
              count: 1
              capabilities: [gpu]

  cpu:
    <<: *service
    profiles: [cpu]
    build:
      context: .
      args:
        TORCH_INDEX: https://download.pytorch.org/whl/cpu
    environment:
      <<: *environment
      COATTEND_DEVICE: cpu
