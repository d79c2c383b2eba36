# Two replicas behind nginx, at http://127.0.0.1:8080/reslice/
name: reslice

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  restart: unless-stopped

services:
  reslice:
    <<: *confined
    build: ..
    init: true
    environment:
      RESLICE_ROOT_PATH: /reslice
      RESLICE_WORKERS: "2"
      RESLICE_AUDIT_WORKERS: "1"
      RESLICE_WORKER_MEMORY_BYTES: "805306368"
      FORWARDED_ALLOW_IPS: "*" # Only the proxy can reach the replicas.
    stop_grace_period: 150s
    deploy:
      replicas: 2
      resources:
        limits: { cpus: "2", memory: 5g }

  proxy:
    <<: *confined
    image: nginx:stable-alpine
    user: nginx
    tmpfs: [/tmp]
    volumes: ["./nginx.conf:/etc/nginx/nginx.conf:ro"]
    ports: ["127.0.0.1:8080:8080"]
    depends_on:
      reslice: { condition: service_healthy, restart: true }
