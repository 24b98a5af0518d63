# For `nes-coordinator --http 8080` on this machine.
scrape_configs:
  - job_name: nebulastream
    scrape_interval: 5s
    static_configs:
      - targets: ["127.0.0.1:8080"]
    # If it has --credentials:
    # scheme: https
    # tls_config: { ca_file: certs/reader/authority.pem }
    # authorization: { credentials_file: certs/reader/token }
