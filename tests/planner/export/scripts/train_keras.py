import json
import os
from pathlib import Path

import keras
import meshplan_tensorflow as plan
import tensorflow as tf

strategy = plan.strategy()
with strategy.scope():
    model = keras.Sequential([keras.Input((1,)), keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros")])
    optimizer = keras.optimizers.SGD(1.0)
step = plan.train_step(strategy, model, optimizer, lambda _, outputs: -tf.reduce_mean(outputs))
counting = tf.range(1.0, 100.0)[:, None]
data = strategy.experimental_distribute_dataset(
    tf.data.Dataset.from_tensor_slices((counting, counting)).batch(plan.BATCH)
)
step(iter(data))
seen = {"world": strategy.num_replicas_in_sync, "micro_batch": len(next(iter(data))[0].values[0])}
seen["strategy"] = "ddp" if isinstance(strategy, tf.distribute.MirroredStrategy) else None
# The weight moves by the mean of 1 to n.
seen["effective_batch"] = round(2 * model.get_weights()[0].item() - 1, 3)
Path(os.environ["SEEN"]).write_text(json.dumps(seen))
