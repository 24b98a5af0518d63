scrape_configs:
  - job_name: nebulastream
    scrape_interval: 5s
    static_configs:
      - targets: ["coordinator:8080"]
