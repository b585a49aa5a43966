# One relay serves a store. A second would only send everything again.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cardspeak-relay
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector:
    matchLabels: { app.kubernetes.io/name: cardspeak, app.kubernetes.io/component: relay }
  template:
    metadata:
      labels: { app.kubernetes.io/name: cardspeak, app.kubernetes.io/component: relay }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would set variables that start with CARDSPEAK_.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: relay
          image: cardspeak
          args: [relay, --http-host=0.0.0.0, --http-port=50052]
          envFrom:
            - configMapRef: { name: cardspeak }
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: cardspeak-passwords, key: postgresql }
            - { name: CARDSPEAK_KAFKA_USER, value: cardspeak-relay }
            - name: CARDSPEAK_KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: { name: cardspeak-passwords, key: relay }
          ports:
            - { name: http, containerPort: 50052 }
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: { cpu: 500m, memory: 256Mi }
            limits: { memory: 1Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: trust, mountPath: /trust, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: trust
          configMap: { name: cardspeak-trust }
        - name: tmp
          emptyDir: { medium: Memory, sizeLimit: 64Mi }
