# Any flag of `man nes-coordinator` can stand here. After a change: systemctl restart nes-coordinator

data_dir: /var/lib/nebulastream/coordinator

# To admit other machines, with the coordinator's folder from `nebuli certs`:
# listen: 0.0.0.0:7420
# credentials: /etc/nebulastream/coordinator

# For the dashboard, REST and /metrics:
# http: 8080
