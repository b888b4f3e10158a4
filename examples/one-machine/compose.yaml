# Runs tickyard serve. docs/one-machine.md says how to use it.
services:
  tickyard:
    # The image supplies redis-server. The program is mounted, so that it can be replaced while it runs.
    image: redis:7
    user: redis
    init: true
    entrypoint: [/opt/tickyard/current/tickyard, serve, --data, /data]
    environment:
      TICKYARD_DOMAIN: ${TICKYARD_DOMAIN:?set it to the name that players open}
      TICKYARD_PUBLIC_IP: ${TICKYARD_PUBLIC_IP:?set it to the public address of this machine}
      TICKYARD_ADMIN_LISTEN: 0.0.0.0:8081
    ports:
      - "80:80"
      - "443:443"
      - "7000-7099:7000-7099/udp"
      - "127.0.0.1:8081:8081"
    volumes:
      - /opt/tickyard:/opt/tickyard:ro
      - /etc/ssl/certs/ca-certificates.crt:/etc/ssl/certs/ca-certificates.crt:ro # to trust the certificate authority
      - data:/data
    ulimits:
      nofile: 65536
    restart: unless-stopped
    stop_grace_period: 60s

volumes:
  data:
