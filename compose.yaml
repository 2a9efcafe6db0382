# nginx, two replicas, a worker and Redis. docs/deployment.md says how to start them.

x-itlviz: &itlviz
  build: .
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  environment:
    ITLVIZ_REDIS_URL: redis://redis:6379/0
    ITLVIZ_SECRET: ${ITLVIZ_SECRET:?put at least 32 random characters in .env}
    ITLVIZ_PUBLIC_URL: ${ITLVIZ_PUBLIC_URL:-https://localhost/}
  volumes:
    - scenes:/data
  networks: [front, store]
  depends_on: [redis]
  logging: &bounded
    driver: local

services:
  nginx:
    image: nginx:1.28-alpine
    restart: unless-stopped
    ports:
      - "443:443"
    environment:
      LISTEN: "443"
      CERTIFICATES: /etc/nginx/certificates
      REPLICA_1: replica-1:8050
      REPLICA_2: replica-2:8050
    volumes:
      - ./deploy/nginx.conf.template:/etc/nginx/templates/default.conf.template:ro
      - ./deploy/certificates:/etc/nginx/certificates:ro
    networks: [front]
    # nginx looks the replicas up once, so it starts again whenever they are made anew.
    depends_on:
      replica-1: { condition: service_healthy, restart: true }
      replica-2: { condition: service_healthy, restart: true }
    logging: *bounded

  replica-1: *itlviz
  replica-2: *itlviz

  worker:
    <<: *itlviz
    command: [itlviz, worker]
    networks: [store]
    healthcheck:
      disable: true

  redis:
    image: redis:7.4-alpine
    restart: unless-stopped
    command: [redis-server, /usr/local/etc/redis/redis.conf]
    volumes:
      - ./deploy/redis.conf:/usr/local/etc/redis/redis.conf:ro
    networks: [store]
    logging: *bounded

networks:
  front:
  store:
    internal: true

volumes:
  scenes:
