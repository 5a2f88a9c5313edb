image:
  # Required. Build it from the Dockerfile, and push it to a registry of yours.
  repository: ""
  # By default the chart's appVersion.
  tag: ""
  pullSecrets: []

# The keys of spoor.yaml, without dataDir and listen. With kafka and redis, the chart deploys a cluster.
# Set publicUrl to the console's address, or alerts have no link.
# Helm reads a bare off as false, so write "off" in quotes.
config: {}

# The pods that are agent runs. spoor may read the pods and jobs of these namespaces, and nothing in them may reach it.
runs:
  namespaces: []
  labelSelector: ""
  # More keys for the kubernetes source of the control feed.
  source: {}

# A Secret whose keys become environment variables, for SPOOR_ADMIN_TOKEN and for ${env:NAME} in the config.
existingSecret: ""

networkPolicy:
  enabled: true
  # Who may connect, besides spoor's own namespace: the namespaces of log shippers, Prometheus and your ingress.
  allowNamespaces: []
  # Address ranges outside the cluster, such as those of a code host that sends webhooks.
  # They must not hold the runs' addresses, or their nodes'.
  allowAddresses: []

# The data folder of the embedded daemon, or of the cluster's collector.
persistence:
  size: 20Gi
  storageClass: ""

cluster:
  detectReplicas: 2
  serveReplicas: 2

# For log files, plugins and certificates. Every role mounts them.
extraVolumes: []
extraVolumeMounts: []
# Groups that may read the log files.
supplementalGroups: []

serviceAccount:
  # For a cloud role that may read a bucket of logs, or write the archive.
  annotations: {}

resources:
  requests: { cpu: 500m, memory: 1Gi }
  limits: { memory: 2Gi }
nodeSelector: {}
tolerations: []
