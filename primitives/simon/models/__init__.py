"""Shared by column and text models: storage, ONNX sessions, label trees and label selection."""
