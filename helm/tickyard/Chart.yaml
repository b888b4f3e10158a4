apiVersion: v2
name: tickyard
description: A cluster for real-time multiplayer browser games
type: application
version: 0.1.0
appVersion: dev
kubeVersion: ">=1.30.0-0"
home: https://github.com/tickyard/tickyard
keywords: [games, multiplayer, webrtc]
annotations:
  artifacthub.io/license: Apache-2.0
