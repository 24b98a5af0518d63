# Any flag of `man nes-worker` can stand here. After a change: systemctl restart nes-worker

# What queries call this worker. Choose it before the first start; no two may have the same.
name: local

data_dir: /var/lib/nebulastream/worker
files: /var/lib/nebulastream/files

# To join a coordinator on another machine, with this worker's folder from `nebuli certs`:
# coordinator: coordinator.example.com:7420
# credentials: /etc/nebulastream/worker-harbour

# On a gateway, the workers to which it sends:
# downstream: [cloud]

# On a worker to which others send:
# listen: 0.0.0.0:7421

# For connectors' passwords and certificates:
# secrets: /etc/nebulastream/secrets
