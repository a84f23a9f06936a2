# docker compose up, then sign in at /teach with the key in the first start's log. See docs/teachers.md.
name: glassnet

x-glassnet: &glassnet
  build: .
  init: true
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

# Whoever reaches Dask can run any code on it, so it has a closed network and publishes no port.
x-dask: &dask
  <<: *glassnet
  profiles: [cluster]
  networks: [cluster]
  entrypoint: [dask]
  healthcheck: { disable: true }

services:
  glassnet:
    <<: *glassnet
    ports: ["${GLASSNET_PUBLISH:-8000}:8000"]
    networks: [default, cluster]
    volumes: ["data:/data"]
    stop_grace_period: 20s
    ulimits:
      nofile: { soft: 65536, hard: 65536 }
    # Each is passed on if your shell, or a .env file beside this one, sets it.
    environment:
      - GLASSNET_TEACHER_KEY
      - GLASSNET_PUBLIC_URL
      - GLASSNET_OPEN_TO_ALL
      - GLASSNET_WORKERS
      - GLASSNET_IDLE_SECONDS
      - GLASSNET_CLUSTER

  # GLASSNET_CLUSTER=tcp://scheduler:8786 docker compose --profile cluster up
  scheduler:
    <<: *dask
    command: [scheduler, --no-dashboard, --port, "8786"]

  worker:
    <<: *dask
    command: [worker, "tcp://scheduler:8786", --no-dashboard, --no-nanny, --nthreads, "1"]
    environment: { OPENBLAS_NUM_THREADS: "1" }
    volumes: ["data:/data:ro"] # for downloaded weights
    depends_on: [scheduler]
    deploy: { replicas: 2 }

networks:
  cluster: { internal: true }

volumes:
  data:
