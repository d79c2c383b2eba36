apiVersion: apps/v1
kind: Deployment
metadata:
  name: reslice
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: reslice }
  template:
    metadata:
      labels: { app.kubernetes.io/name: reslice }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "8000" }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would add RESLICE_* variables of their own.
      terminationGracePeriodSeconds: 150
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: reslice
          image: reslice:0.1.0 # Build it, push it to your registry, and name it here.
          ports:
            - { name: http, containerPort: 8000 }
          env:
            - { name: RESLICE_WORKERS, value: "2" }
            - { name: RESLICE_AUDIT_WORKERS, value: "1" }
            - { name: RESLICE_WORKER_MEMORY_BYTES, value: "805306368" }
          resources:
            requests: { cpu: 500m, memory: 512Mi }
            limits: { cpu: "2", memory: 5Gi }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 3
          lifecycle:
            preStop: # Keep listening until the Service has stopped sending requests here.
              exec: { command: [sleep, "5"] }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
---
apiVersion: v1
kind: Service
metadata:
  name: reslice
spec:
  selector: { app.kubernetes.io/name: reslice }
  ports:
    - { name: http, port: 80, targetPort: http }
