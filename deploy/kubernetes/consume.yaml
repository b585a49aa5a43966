# More replicas audit more hands, up to the number of partitions.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cardspeak-consume
spec:
  replicas: 2
  selector:
    matchLabels: { app.kubernetes.io/name: cardspeak, app.kubernetes.io/component: consume }
  template:
    metadata:
      labels: { app.kubernetes.io/name: cardspeak, app.kubernetes.io/component: consume }
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would set variables that start with CARDSPEAK_.
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: consume
          image: cardspeak
          args: [consume, --http-host=0.0.0.0, --http-port=50052]
          envFrom:
            - configMapRef: { name: cardspeak }
          env:
            - name: PGPASSWORD
              valueFrom:
                secretKeyRef: { name: cardspeak-passwords, key: postgresql }
            - { name: CARDSPEAK_KEY, value: /key/signing.key }
            - { name: CARDSPEAK_KAFKA_USER, value: cardspeak-consume }
            - name: CARDSPEAK_KAFKA_PASSWORD
              valueFrom:
                secretKeyRef: { name: cardspeak-passwords, key: consume }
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
            - { name: key, mountPath: /key, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - name: trust
          configMap: { name: cardspeak-trust }
        - name: key
          secret: { secretName: cardspeak-key, defaultMode: 0440 }
        - name: tmp
          emptyDir: { medium: Memory, sizeLimit: 64Mi }
