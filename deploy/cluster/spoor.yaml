# One config for every role in compose.yaml.
dataDir: /var/lib/spoor
listen: 0.0.0.0:7117
# Alerts link here. It is where compose.yaml publishes the console.
publicUrl: http://127.0.0.1:7117

kafka:
  brokers: [kafka:9092]
  replicationFactor: 1
redis:
  url: redis://redis:6379
  password: ${env:REDIS_PASSWORD}
archive:
  s3: s3://spoor/archive/
  endpoint: http://minio:9000
  region: us-east-1
  accessKeyId: spoor
  secretAccessKey: ${env:MINIO_PASSWORD}

stores:
  dav:
    sources:
      - file: /logs/access.log*
