<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>app.layerscope.Layerscope</id>
  <metadata_license>CC0-1.0</metadata_license>
  <name>Layerscope</name>
  <summary>Profile neural networks at any precision</summary>
  <description>
    <p>
      Layerscope feeds camera frames through a neural network whose every layer can run at 1 to 32 bits. It shows, live,
      the feature maps, each layer's latency and error, and its use of a simulated accelerator.
    </p>
    <p>It finds the fastest mix of precisions that keeps your accuracy, and exports it as ONNX.</p>
  </description>
  <launchable type="desktop-id">layerscope.desktop</launchable>
  <provides>
    <binary>layerscope</binary>
    <binary>layerscope-cli</binary>
    <library>liblayerscope.so.0.2</library>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.2.1" date="2027-01-04"/>
    <release version="0.2.0" date="2027-01-04"/>
  </releases>
</component>
