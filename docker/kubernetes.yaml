# The demo as an Indexed Job of four pods. Push the image of docker/Dockerfile, name it below, and:
#   kubectl create secret generic oriel --from-literal=secret="$(openssl rand -hex 32)"
#   kubectl apply -f docker/kubernetes.yaml
#   kubectl logs -f -l job-name=oriel
apiVersion: v1
kind: Service
metadata:
  name: oriel
spec:
  # Headless: this only gives the pods their names.
  clusterIP: None
  publishNotReadyAddresses: true
  selector:
    job-name: oriel
---
apiVersion: batch/v1
kind: Job
metadata:
  name: oriel
spec:
  completionMode: Indexed
  # Keep both equal to ORIEL_SIZE.
  completions: 4
  parallelism: 4
  # A rank that fails gets a new pod, which joins once the survivors call replaceFailed. This needs
  # Kubernetes 1.29 or later, and restartPolicy: Never. Set 0 for a program that does not recover.
  backoffLimitPerIndex: 3
  # A rank that has used up its restarts ends the whole job.
  maxFailedIndexes: 0
  # A newcomer is refused while the pod that it replaces still answers.
  podReplacementPolicy: Failed
  template:
    spec:
      subdomain: oriel
      restartPolicy: Never
      automountServiceAccountToken: false
      containers:
        - name: rank
          image: registry.example.com/oriel:latest
          command: [oriel, demo]
          env:
            - name: ORIEL_SIZE
              value: "4"
            - name: ORIEL_RENDEZVOUS
              value: oriel-0.oriel:7400
            - name: ORIEL_SECRET
              valueFrom:
                secretKeyRef: {name: oriel, key: secret}
            # Long enough for a node to pull the image, and for the pause before a new pod.
            - name: ORIEL_JOIN_TIMEOUT
              value: 10m
          resources:
            requests: {cpu: "1", memory: 512Mi}
          securityContext:
            runAsNonRoot: true
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
