<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE TS>
<TS version="2.1" language="ja">
<context>
    <name>App</name>
    <message><source>Save the chart</source><translation>グラフを保存</translation></message>
    <message><source>Save the chart…</source><translation>グラフを保存…</translation></message>
    <message><source>Auto</source><translation>自動</translation></message>
    <message><source>yes</source><translation>はい</translation></message>
    <message><source>no</source><translation>いいえ</translation></message>
    <message><source>Auto (%1)</source><translation>自動 (%1)</translation></message>
    <message><source>Goal</source><translation>目標</translation></message>
    <message><source>Minimise</source><translation>最小化</translation></message>
    <message><source>Deadline</source><translation>期限</translation></message>
    <message><source>Budget, $</source><translation>予算 ($)</translation></message>
    <message><source>Model</source><translation>モデル</translation></message>
    <message><source>Open a config.json, or drop one on the window</source><translation>config.json を開くか、ウィンドウにドロップします</translation></message>
    <message><source>Open a model's config</source><translation>モデルの設定を開く</translation></message>
    <message><source>A preset, a hub id or a config.json</source><translation>プリセット、Hub ID、config.json</translation></message>
    <message><source>List the presets</source><translation>プリセットの一覧</translation></message>
    <message><source>None: start it on each node</source><translation>なし (各ノードで起動)</translation></message>
    <message><source>Text…</source><translation>テキスト…</translation></message>
    <message><source>Train on a text file, not on random tokens</source><translation>ランダムなトークンではなくテキストファイルで学習します</translation></message>
    <message><source>Or a shape</source><translation>形状で指定</translation></message>
    <message><source>Layers</source><translation>層数</translation></message>
    <message><source>Hidden size</source><translation>隠れ次元</translation></message>
    <message><source>Heads</source><translation>ヘッド数</translation></message>
    <message><source>KV heads</source><translation>KV ヘッド数</translation></message>
    <message><source>FFN size</source><translation>FFN 次元</translation></message>
    <message><source>Vocabulary</source><translation>語彙数</translation></message>
    <message><source>Tied embeddings</source><translation>埋め込み共有</translation></message>
    <message><source>Experts</source><translation>エキスパート数</translation></message>
    <message><source>Experts a token</source><translation>有効エキスパート</translation></message>
    <message><source>Training</source><translation>学習</translation></message>
    <message><source>Method</source><translation>手法</translation></message>
    <message><source>Sequence length</source><translation>系列長</translation></message>
    <message><source>Global batch</source><translation>グローバルバッチ</translation></message>
    <message><source>Tokens</source><translation>トークン数</translation></message>
    <message><source>Precision</source><translation>精度</translation></message>
    <message><source>More</source><translation>詳細</translation></message>
    <message><source>Framework</source><translation>フレームワーク</translation></message>
    <message><source>Samples</source><translation>サンプル数</translation></message>
    <message><source>Epochs</source><translation>エポック数</translation></message>
    <message><source>Steps</source><translation>ステップ数</translation></message>
    <message><source>Optimizer</source><translation>オプティマイザ</translation></message>
    <message><source>LoRA rank</source><translation>LoRA ランク</translation></message>
    <message><source>LoRA targets</source><translation>LoRA 対象層</translation></message>
    <message><source>Attention</source><translation>アテンション</translation></message>
    <message><source>Fused kernels</source><translation>融合カーネル</translation></message>
    <message><source>Fused loss</source><translation>融合損失</translation></message>
    <message><source>Overlap</source><translation>通信の重ね合わせ</translation></message>
    <message><source>Images a sample</source><translation>画像数/サンプル</translation></message>
    <message><source>Image size</source><translation>画像サイズ</translation></message>
    <message><source>Trials</source><translation>試行数</translation></message>
    <message><source>Cluster</source><translation>クラスタ</translation></message>
    <message><source>Node</source><translation>ノード</translation></message>
    <message><source>This machine</source><translation>このマシン</translation></message>
    <message><source>Nodes</source><translation>ノード数</translation></message>
    <message><source>Spot</source><translation>スポット</translation></message>
    <message><source>GPUs</source><translation>GPU 数</translation></message>
    <message><source>GPU, for no node</source><translation>GPU で指定</translation></message>
    <message><source>GPUs to search</source><translation>探索する GPU</translation></message>
    <message><source>Providers</source><translation>プロバイダ</translation></message>
    <message><source>Most nodes</source><translation>最大ノード数</translation></message>
    <message><source>Network</source><translation>ネットワーク</translation></message>
    <message><source>Gb/s a node</source><translation>Gb/s/ノード</translation></message>
    <message><source>Host memory, GiB</source><translation>ホストメモリ GiB</translation></message>
    <message><source>$ a node-hour</source><translation>$/ノード時間</translation></message>
    <message><source>Layout</source><translation>レイアウト</translation></message>
    <message><source>Strategy</source><translation>戦略</translation></message>
    <message><source>Tensor (tp)</source><translation>テンソル (tp)</translation></message>
    <message><source>Pipeline (pp)</source><translation>パイプライン (pp)</translation></message>
    <message><source>Micro-batch</source><translation>マイクロバッチ</translation></message>
    <message><source>Recompute</source><translation>再計算</translation></message>
    <message><source>Offload</source><translation>オフロード</translation></message>
    <message><source>Shard group</source><translation>シャードグループ</translation></message>
    <message><source>Context (cp)</source><translation>コンテキスト (cp)</translation></message>
    <message><source>Context kind</source><translation>cp の方式</translation></message>
    <message><source>Expert (ep)</source><translation>エキスパート (ep)</translation></message>
    <message><source>Expert tp</source><translation>エキスパート tp</translation></message>
    <message><source>Sequence parallel</source><translation>系列並列</translation></message>
    <message><source>Schedule</source><translation>スケジュール</translation></message>
    <message><source>Virtual stages</source><translation>仮想ステージ</translation></message>
    <message><source>Tables</source><translation>埋め込みテーブル</translation></message>
    <message><source>Step</source><translation>ステップ</translation></message>
    <message><source>Memory</source><translation>メモリ</translation></message>
    <message><source>Time</source><translation>時間</translation></message>
    <message><source>Cost</source><translation>費用</translation></message>
    <message><source>Why</source><translation>理由</translation></message>
    <message><source>Apply</source><translation>適用</translation></message>
    <message><source>Stage</source><translation>ステージ</translation></message>
    <message><source>Drag to pan. Double-click, or Ctrl and the wheel, to zoom. Keys: W, A, S, D, and 0 for the whole step.</source><translation>ドラッグで移動、ダブルクリックまたは Ctrl+ホイールで拡大します。キー: W、A、S、D、0 で全体表示。</translation></message>
    <message><source>This shows a step of %1 micro-batches, not all %2.</source><translation>全 %2 個ではなく %1 個のマイクロバッチのステップを表示しています。</translation></message>
    <message><source>Colour and number by</source><translation>色と番号</translation></message>
    <message><source>tensor group (tp)</source><translation>テンソルグループ (tp)</translation></message>
    <message><source>pipeline (pp)</source><translation>パイプライン (pp)</translation></message>
    <message><source>data group (dp)</source><translation>データグループ (dp)</translation></message>
    <message><source>Click a point to plan on that cluster.</source><translation>点をクリックすると、そのクラスタで計画します。</translation></message>
    <message><source>Planning other sizes and clusters…</source><translation>他の規模とクラスタを計画しています…</translation></message>
    <message><source>Pin this scenario</source><translation>このシナリオをピン留め</translation></message>
    <message><source>Remove the last pin</source><translation>最後のピンを外す</translation></message>
    <message><source>Pin this scenario, then change the job to see what differs.</source><translation>シナリオをピン留めしてからジョブを変更すると、違いを表示します。</translation></message>
    <message><source>Run here</source><translation>このマシンで実行</translation></message>
    <message><source>Rehearse one rank</source><translation>1 ランクでリハーサル</translation></message>
    <message><source>Calibrate…</source><translation>較正…</translation></message>
    <message><source>Cancel</source><translation>キャンセル</translation></message>
    <message><source>Save the report…</source><translation>レポートを保存…</translation></message>
    <message><source>Save the report</source><translation>レポートを保存</translation></message>
    <message><source>Plan with this profile</source><translation>このプロファイルで計画</translation></message>
    <message><source>A run trains the job on this machine, and shows predicted beside measured. A rehearsal runs one rank of a plan of any size.</source><translation>実行すると、このマシンでジョブを学習し、予測と実測を並べて表示します。リハーサルは、どんな規模の計画でも 1 ランクだけを実行します。</translation></message>
    <message><source>Starting…</source><translation>開始しています…</translation></message>
    <message><source>Save this machine's profile</source><translation>このマシンのプロファイルを保存</translation></message>
    <message><source>Timing this machine: %1</source><translation>このマシンを計測しています: %1</translation></message>
    <message><source>Wrote %1.</source><translation>%1 を書き出しました。</translation></message>
    <message><source>These are CPU processes, not GPUs.</source><translation>GPU ではなく CPU プロセスでの値です。</translation></message>
    <message><source>Export launch files</source><translation>起動ファイルを書き出す</translation></message>
    <message><source>Your own training script, if any</source><translation>独自の学習スクリプト (任意)</translation></message>
    <message><source>For a trainer that loads it</source><translation>トレーナーが読み込む場合</translation></message>
    <message><source>Trainer</source><translation>トレーナー</translation></message>
    <message><source>Launcher</source><translation>ランチャー</translation></message>
    <message><source>Script</source><translation>スクリプト</translation></message>
    <message><source>Data set</source><translation>データセット</translation></message>
    <message><source>Folder</source><translation>フォルダ</translation></message>
    <message><source>Close</source><translation>閉じる</translation></message>
    <message><source>Write the files</source><translation>書き出す</translation></message>
    <message><source>Start it in %1 with: %2</source><translation>%1 で次を実行します: %2</translation></message>
    <message><source>Some of these files exist. Replace them?</source><translation>既存のファイルがあります。置き換えますか?</translation></message>
    <message><source>Planning…</source><translation>計画しています…</translation></message>
    <message><source>Plans</source><translation>計画</translation></message>
    <message><source>Timeline</source><translation>タイムライン</translation></message>
    <message><source>Scaling</source><translation>スケーリング</translation></message>
    <message><source>Compare</source><translation>比較</translation></message>
    <message><source>Run</source><translation>実行</translation></message>
    <message><source>Not the recommendation: %1</source><translation>推奨外: %1</translation></message>
    <message><source>Jobs</source><translation>ジョブ</translation></message>
    <message><source>&amp;File</source><translation>ファイル(&amp;F)</translation></message>
    <message><source>New</source><translation>新規</translation></message>
    <message><source>Open…</source><translation>開く…</translation></message>
    <message><source>Open a job</source><translation>ジョブを開く</translation></message>
    <message><source>Open recent</source><translation>最近のファイル</translation></message>
    <message><source>Save</source><translation>保存</translation></message>
    <message><source>Save as…</source><translation>名前を付けて保存…</translation></message>
    <message><source>Quit</source><translation>終了</translation></message>
    <message><source>&amp;Edit</source><translation>編集(&amp;E)</translation></message>
    <message><source>Undo</source><translation>元に戻す</translation></message>
    <message><source>Redo</source><translation>やり直す</translation></message>
    <message><source>&amp;Plan</source><translation>計画(&amp;P)</translation></message>
    <message><source>Pin the layout</source><translation>レイアウトを固定</translation></message>
    <message><source>Layout to Auto</source><translation>レイアウトを自動に</translation></message>
    <message><source>Pin to compare</source><translation>比較用にピン留め</translation></message>
    <message><source>Copy the command</source><translation>コマンドをコピー</translation></message>
    <message><source>Copied: %1</source><translation>コピーしました: %1</translation></message>
    <message><source>Export launch files…</source><translation>起動ファイルを書き出す…</translation></message>
    <message><source>&amp;View</source><translation>表示(&amp;V)</translation></message>
    <message><source>Dark theme</source><translation>ダークテーマ</translation></message>
    <message><source>Example</source><translation>サンプル</translation></message>
    <message><source>Save the changes to this job?</source><translation>このジョブの変更を保存しますか?</translation></message>
    <message><source>Save the job</source><translation>ジョブを保存</translation></message>
    <message><source>The launch files are written.</source><translation>起動ファイルを書き出しました。</translation></message>
    <message><source>This view has no chart.</source><translation>このビューにグラフはありません。</translation></message>
    <message><source>End the run that is under way?</source><translation>実行中の処理を終了しますか?</translation></message>
</context>
<context>
    <name>Planner</name>
    <message><source>%1, %2</source><translation>%1、%2</translation></message>
    <message><source>%1; %2</source><translation>%1。%2</translation></message>
    <message><source>%1 and %2</source><translation>%1、%2</translation></message>
    <message><source>%1 or %2</source><translation>%1 または %2</translation></message>
    <message><source>%1: %2</source><translation>%1: %2</translation></message>
    <message><source>%1 (%2)</source><translation>%1 (%2)</translation></message>
    <message><source>%1 to %2</source><translation>%1 〜 %2</translation></message>
    <message><source>%1 for %2</source><translation>%1、%2</translation></message>
    <message><source>of %1</source><translation>%1 中</translation></message>
    <message><source>%1 of %2 GiB</source><translation>%1 / %2 GiB</translation></message>
    <message><source>%1 days</source><translation>%1 日</translation></message>
    <message><source>%1 min</source><translation>%1 分</translation></message>
    <message><source>%1 a step</source><translation>%1/ステップ</translation></message>
    <message><source>%1 a step (%2 to %3)</source><translation>%1/ステップ (%2 〜 %3)</translation></message>
    <message><source>%1 x %2 tokens a step</source><translation>%1 x %2 トークン/ステップ</translation></message>
    <message><source>%1 samples a step</source><translation>%1 サンプル/ステップ</translation></message>
    <message><source>%1 images of %2 a step</source><translation>%2 の画像 %1 枚/ステップ</translation></message>
    <message><source>%1 tokens in %2</source><translation>%1 トークンで %2</translation></message>
    <message><source>%1 samples in %2</source><translation>%1 サンプルで %2</translation></message>
    <message><source>%1 steps in %2</source><translation>%1 ステップで %2</translation></message>
    <message><source>%1 node</source><translation>%1 ノード</translation></message>
    <message><source>%1 nodes</source><translation>%1 ノード</translation></message>
    <message><source>full training</source><translation>フル学習</translation></message>
    <message><source>LoRA rank %1</source><translation>LoRA ランク %1</translation></message>
    <message><source>QLoRA rank %1</source><translation>QLoRA ランク %1</translation></message>
    <message><source>Use %1, under %2.</source><translation>%2 で %1 を推奨します。</translation></message>
    <message><source>Use %1 with %2.</source><translation>%1 を推奨します (%2)。</translation></message>
    <message><source>%1 with %2</source><translation>%1 (%2)</translation></message>
    <message><source>micro-batch %1</source><translation>マイクロバッチ %1</translation></message>
    <message><source>%1 accumulation steps</source><translation>勾配累積 %1 回</translation></message>
    <message><source>no accumulation</source><translation>勾配累積なし</translation></message>
    <message><source>no recomputation</source><translation>再計算なし</translation></message>
    <message><source>full recomputation</source><translation>全層を再計算</translation></message>
    <message><source>selective recomputation</source><translation>選択的再計算</translation></message>
    <message><source>attention recomputation</source><translation>アテンションを再計算</translation></message>
    <message><source>sequence parallelism</source><translation>系列並列</translation></message>
    <message><source>a context ring</source><translation>コンテキストリング</translation></message>
    <message><source>%1 interleaved chunks a stage</source><translation>ステージあたり %1 チャンクのインターリーブ</translation></message>
    <message><source>weights and optimizer on the host</source><translation>重みとオプティマイザをホストに配置</translation></message>
    <message><source>the optimizer on the host</source><translation>オプティマイザをホストに配置</translation></message>
    <message><source>one GPU</source><translation>GPU 1 基</translation></message>
    <message><source>shards of %1</source><translation>%1 ランクで分割</translation></message>
    <message><source>tables sharded by table</source><translation>テーブル単位で分割</translation></message>
    <message><source>tables sharded by row</source><translation>行単位で分割</translation></message>
    <message><source>expert tp %1</source><translation>エキスパート tp %1</translation></message>
    <message><source>tight</source><translation>余裕なし</translation></message>
    <message><source>tight fit</source><translation>余裕なし</translation></message>
    <message><source>Cost</source><translation>費用</translation></message>
    <message><source>Time</source><translation>時間</translation></message>
    <message><source>Step</source><translation>ステップ</translation></message>
    <message><source>GPU memory</source><translation>GPU メモリ</translation></message>
    <message><source>Memory a process</source><translation>プロセスあたりのメモリ</translation></message>
    <message><source>The ranks are CPU processes. Nothing here says how a GPU would do.</source><translation>ランクは CPU プロセスです。GPU での性能を示すものではありません。</translation></message>
    <message><source>node local</source><translation>このマシン</translation></message>
    <message><source>The forecast needs RDMA in use. %1 depend on the site, and are not set.</source><translation>予測は RDMA の使用が前提です。%1 は環境ごとに異なるため設定していません。</translation></message>
    <message><source>The forecast needs EFA in use, through aws-ofi-nccl 1.7 or later. NCCL_DEBUG=INFO shows which network NCCL took.</source><translation>予測は aws-ofi-nccl 1.7 以降による EFA の使用が前提です。NCCL_DEBUG=INFO で NCCL が使うネットワークを確認できます。</translation></message>
    <message><source>The files start %1. --script names another.</source><translation>%1 を起動します。「スクリプト」で変更できます。</translation></message>
    <message><source>%1 has to use a batch of %2. A Trainer gets that from the file in $MESHPLAN_TRAINING_ARGUMENTS.</source><translation>%1 はバッチサイズ %2 を使う必要があります。Trainer なら $MESHPLAN_TRAINING_ARGUMENTS のファイルから読み込めます。</translation></message>
    <message><source>Load the model in %1 with %2 attention.</source><translation>モデルは %1、アテンションは %2 で読み込んでください。</translation></message>
    <message><source>A Trainer shares each sequence among the %1 ranks of a group. A loop of your own has to do that itself.</source><translation>Trainer は各系列をグループ内の %1 ランクで分担します。独自のループでは自分で分割する必要があります。</translation></message>
    <message><source>Run the command on each of the %1 nodes, with its own NODE_RANK, and the address of node 0 for HOST.</source><translation>%1 台の各ノードで、NODE_RANK をそのノードの番号に、HOST をノード 0 のアドレスにして実行してください。</translation></message>
    <message><source>9 in 10 under %1</source><translation>9 割は %1 以内</translation></message>
    <message><source>is %1% slower</source><translation>%1% 遅い</translation></message>
    <message><source>is %1% faster</source><translation>%1% 速い</translation></message>
    <message><source>is as fast</source><translation>同等の速さ</translation></message>
    <message><source>%1, but a tight fit</source><translation>%1が、メモリに余裕がない</translation></message>
    <message><source>%1, but needs %2</source><translation>%1が、%2 が必要</translation></message>
    <message><source>%1, but less simple</source><translation>%1が、より複雑</translation></message>
    <message><source>needs %1: nothing fits under %2</source><translation>%1 が必要 (%2 では収まらない)</translation></message>
    <message><source>needs %1: every fit under %2 is tight</source><translation>%1 が必要 (%2 では余裕がない)</translation></message>
    <message><source>is %1 times as fast under %2 as the best under %3</source><translation>%2 なら %3 の最良より %1 倍速い</translation></message>
    <message><source>is the only family that fits</source><translation>収まる唯一の方式</translation></message>
    <message><source>is the fastest that fits under %1</source><translation>%1 で収まる中で最速</translation></message>
    <message><source>is the fastest that fits with room to spare</source><translation>余裕をもって収まる中で最速</translation></message>
    <message><source>is the simplest within %1% of the fastest</source><translation>最速から %1% 以内で最も単純</translation></message>
    <message><source>does not fit: %1</source><translation>収まりません: %1</translation></message>
    <message><source>with offload, %1</source><translation>オフロードしても、%1</translation></message>
    <message><source>fits only under %1</source><translation>%1 でのみ収まります</translation></message>
    <message><source>%1 take %2 a GPU; in all it needs %3, %4 too much</source><translation>%1に GPU あたり %2 かかり、合計 %3 で %4 超過します</translation></message>
    <message><source>weights, gradients and optimizer state</source><translation>重み・勾配・オプティマイザ状態</translation></message>
    <message><source>gathered weights and buffers</source><translation>集約した重みとバッファ</translation></message>
    <message><source>it needs %1 of host memory a node, %2 more than the %3 there is</source><translation>ノードあたり %1 のホストメモリが必要で、搭載量 %3 を %2 超過します</translation></message>
    <message><source>is for transformers</source><translation>Transformer モデル専用です</translation></message>
    <message><source>needs more than one GPU</source><translation>複数の GPU が必要です</translation></message>
    <message><source>is ruled out by the job's layout</source><translation>固定したレイアウトにより対象外です</translation></message>
    <message><source>has no layout that divides the GPUs, the heads, the layers and the batch in a framework that runs this job</source><translation>このジョブを実行できるフレームワークに、GPU・ヘッド・層・バッチを割り切れるレイアウトがありません</translation></message>
    <message><source>cannot run: %1</source><translation>実行できません: %1</translation></message>
    <message><source>no layout keeps the job's choices</source><translation>指定を満たすレイアウトがありません</translation></message>
    <message><source>Nothing fits. %1 comes nearest, at %2% of the memory there is.</source><translation>どれも収まりません。最も近い %1 でも搭載メモリの %2% が必要です。</translation></message>
    <message><source>%1 runs no layout that keeps the job's choices.</source><translation>%1 には、指定を満たすレイアウトがありません。</translation></message>
    <message><source>No cluster meets the goal.</source><translation>目標を満たすクラスタはありません。</translation></message>
    <message><source>The nearest possible %1: %2 takes %3.</source><translation>実現できる最も近い%1。%2 で %3 です。</translation></message>
    <message><source>deadline is %1</source><translation>期限は %1</translation></message>
    <message><source>budget is %1</source><translation>予算は %1</translation></message>
    <message><source>Take %1: %2, the cheapest.</source><translation>%1 が最安です: %2。</translation></message>
    <message><source>Take %1: %2, the fastest.</source><translation>%1 が最速です: %2。</translation></message>
    <message><source>Take %1: %2, the cheapest within %3.</source><translation>%3 以内では %1 が最安です: %2。</translation></message>
    <message><source>Take %1: %2, the fastest within %3.</source><translation>%3 以内では %1 が最速です: %2。</translation></message>
    <message><source>%1 for %2 trials, with %3</source><translation>%1 (%2 試行、%3)</translation></message>
    <message><source>%1 a trial, %2 at once, %3 rounds</source><translation>試行あたり %1、同時に %2 件、%3 巡</translation></message>
    <message><source>%1 a trial, %2 at once, 1 round</source><translation>試行あたり %1、同時に %2 件、1 巡</translation></message>
    <message><source>Leaving the layout open</source><translation>レイアウトを自動にする</translation></message>
    <message><source>Leaving %1 open</source><translation>%1 を自動にする</translation></message>
    <message><source>Sequences of %1 tokens</source><translation>系列長を %1 トークンにする</translation></message>
    <message><source>Flash attention</source><translation>Flash Attention を使う</translation></message>
    <message><source>A fused loss</source><translation>融合損失を使う</translation></message>
    <message><source>A frozen vision tower</source><translation>ビジョンタワーを凍結する</translation></message>
    <message><source>Offload</source><translation>オフロードする</translation></message>
    <message><source>Offload, with %1 GiB of host memory a node</source><translation>ノードあたり %1 GiB のホストメモリでオフロードする</translation></message>
    <message><source>Under %1</source><translation>%1 を使う</translation></message>
    <message><source>Bound by %1; %2.</source><translation>律速は%1です。%2。</translation></message>
    <message><source>%1% of the step is exposed communication</source><translation>ステップの %1% は通信待ち</translation></message>
    <message><source>%1% the pipeline bubble</source><translation>%1% はパイプラインバブル</translation></message>
    <message><source>%1% kernel launches</source><translation>%1% はカーネル起動待ち</translation></message>
    <message><source>%1% offload</source><translation>%1% はオフロード待ち</translation></message>
    <message><source>compute</source><translation>計算</translation></message>
    <message><source>communication</source><translation>通信</translation></message>
    <message><source>the pipeline bubble</source><translation>パイプラインバブル</translation></message>
    <message><source>kernel launches</source><translation>カーネル起動</translation></message>
    <message><source>Effective batch: %1 = dp %2 x micro-batch %3 x accumulation %4.</source><translation>実効バッチ: %1 = dp %2 x マイクロバッチ %3 x 勾配累積 %4。</translation></message>
    <message><source>Time and cost are medians; 9 runs in 10 end within %1.</source><translation>時間と費用は中央値です。9 割の実行は %1 以内に終わります。</translation></message>
    <message><source>A checkpoint is %1 and takes %2 to write; %3. Expect %4 failures, and %5 goodput.</source><translation>チェックポイントは %1 で、書き込みに %2 かかります。%3。想定される障害は %4 回、グッドプットは %5 です。</translation></message>
    <message><source>one every %1</source><translation>%1 ごとに保存します</translation></message>
    <message><source>none pays before the end</source><translation>途中で保存する利点はありません</translation></message>
    <message><source>Price: %1 a node-hour, %2, %3.</source><translation>価格: ノード時間あたり %1 (%2、%3)。</translation></message>
    <message><source>on demand</source><translation>オンデマンド</translation></message>
    <message><source>spot</source><translation>スポット</translation></message>
    <message><source>as given</source><translation>指定値</translation></message>
    <message><source>undated</source><translation>日付なし</translation></message>
    <message><source>Searched %1 layouts and simulated %2; none left can be faster.</source><translation>%1 通りを探索し、%2 通りをシミュレートしました。これより速いレイアウトはありません。</translation></message>
    <message><source>Searched %1 layouts and simulated %2; none left can be more than %3% faster.</source><translation>%1 通りを探索し、%2 通りをシミュレートしました。残りに %3% を超えて速いものはありません。</translation></message>
    <message><source>forward</source><translation>順伝播</translation></message>
    <message><source>backward</source><translation>逆伝播</translation></message>
    <message><source>recompute</source><translation>再計算</translation></message>
    <message><source>optimizer</source><translation>オプティマイザ</translation></message>
    <message><source>copies</source><translation>コピー</translation></message>
    <message><source>host</source><translation>ホスト待ち</translation></message>
    <message><source>data parallel</source><translation>データ並列</translation></message>
    <message><source>tensor parallel</source><translation>テンソル並列</translation></message>
    <message><source>context parallel</source><translation>コンテキスト並列</translation></message>
    <message><source>expert parallel</source><translation>エキスパート並列</translation></message>
    <message><source>pipeline transfers</source><translation>パイプライン転送</translation></message>
    <message><source>pipeline bubble</source><translation>パイプラインバブル</translation></message>
    <message><source>offload</source><translation>オフロード</translation></message>
    <message><source>weights</source><translation>重み</translation></message>
    <message><source>gradients</source><translation>勾配</translation></message>
    <message><source>activations</source><translation>活性値</translation></message>
    <message><source>logits</source><translation>ロジット</translation></message>
    <message><source>buffers</source><translation>バッファ</translation></message>
    <message><source>temporaries</source><translation>一時領域</translation></message>
    <message><source>fragmentation</source><translation>断片化</translation></message>
    <message><source>context and NCCL</source><translation>コンテキストと NCCL</translation></message>
    <message><source>capacity</source><translation>容量</translation></message>
    <message><source>processes</source><translation>プロセス</translation></message>
    <message><source>loading or offload</source><translation>読み込み・オフロード</translation></message>
    <message><source>each GPU</source><translation>各 GPU</translation></message>
    <message><source>each node</source><translation>各ノード</translation></message>
    <message><source>stage %1</source><translation>ステージ %1</translation></message>
    <message><source>node %1</source><translation>ノード %1</translation></message>
    <message><source>rank %1</source><translation>ランク %1</translation></message>
    <message><source>GPU memory at its peak</source><translation>ピーク時の GPU メモリ</translation></message>
    <message><source>Host memory</source><translation>ホストメモリ</translation></message>
    <message><source>Tensors over the step</source><translation>ステップ中のテンソル</translation></message>
    <message><source>Tensors over the step, on stage %1</source><translation>ステップ中のテンソル (ステージ %1)</translation></message>
    <message><source>Where a step goes</source><translation>ステップ時間の内訳</translation></message>
    <message><source>Scaling</source><translation>スケーリング</translation></message>
    <message><source>Cost against time</source><translation>時間と費用</translation></message>
    <message><source>samples a second</source><translation>サンプル/秒</translation></message>
    <message><source>perfect scaling</source><translation>理想的なスケーリング</translation></message>
    <message><source>predicted, with efficiency</source><translation>予測と効率</translation></message>
    <message><source>frontier</source><translation>フロンティア</translation></message>
    <message><source>time</source><translation>時間</translation></message>
    <message><source>cost</source><translation>費用</translation></message>
    <message><source>nodes</source><translation>ノード数</translation></message>
    <message><source>step</source><translation>ステップ</translation></message>
    <message><source>layout</source><translation>レイアウト</translation></message>
    <message><source>efficiency</source><translation>効率</translation></message>
    <message><source>speedup</source><translation>高速化</translation></message>
    <message><source>deadline</source><translation>期限</translation></message>
    <message><source>budget</source><translation>予算</translation></message>
    <message><source>nothing fits</source><translation>収まりません</translation></message>
    <message><source>no layout divides the batch</source><translation>バッチを割り切れません</translation></message>
    <message><source>limited by the batch</source><translation>バッチが制約</translation></message>
    <message><source>no price</source><translation>価格なし</translation></message>
    <message><source>Predicted</source><translation>予測</translation></message>
    <message><source>Measured</source><translation>実測</translation></message>
    <message><source>predicted</source><translation>予測</translation></message>
    <message><source>measured</source><translation>実測</translation></message>
    <message><source>error</source><translation>誤差</translation></message>
    <message><source>simulated</source><translation>シミュレーション</translation></message>
    <message><source>another device</source><translation>別のデバイス</translation></message>
    <message><source>Loss</source><translation>損失</translation></message>
    <message><source>Peak allocated</source><translation>ピーク割当量</translation></message>
    <message><source>Peak reserved</source><translation>ピーク予約量</translation></message>
    <message><source>Between steps</source><translation>ステップ間</translation></message>
    <message><source>On the device</source><translation>デバイス全体</translation></message>
    <message><source>tensor</source><translation>テンソル</translation></message>
    <message><source>context</source><translation>コンテキスト</translation></message>
    <message><source>data</source><translation>データ</translation></message>
    <message><source>replica</source><translation>レプリカ</translation></message>
    <message><source>expert</source><translation>エキスパート</translation></message>
    <message><source>next-stage</source><translation>次のステージ</translation></message>
    <message><source>previous-stage</source><translation>前のステージ</translation></message>
    <message><source>tied</source><translation>共有埋め込み</translation></message>
    <message><source>world</source><translation>全体</translation></message>
    <message><source>to-host</source><translation>ホストへ</translation></message>
    <message><source>to-device</source><translation>デバイスへ</translation></message>
    <message><source>exchange</source><translation>交換</translation></message>
    <message><source>forward %1</source><translation>順伝播 %1</translation></message>
    <message><source>backward %1</source><translation>逆伝播 %1</translation></message>
    <message><source>recompute %1</source><translation>再計算 %1</translation></message>
    <message><source>starts at %1</source><translation>開始 %1</translation></message>
    <message><source>forward block %1, micro-batch %2</source><translation>順伝播 ブロック %1、マイクロバッチ %2</translation></message>
    <message><source>backward block %1, micro-batch %2</source><translation>逆伝播 ブロック %1、マイクロバッチ %2</translation></message>
    <message><source>%1 GB/s a GPU</source><translation>GPU あたり %1 GB/s</translation></message>
    <message><source>%1 Gb/s a node</source><translation>ノードあたり %1 Gb/s</translation></message>
    <message><source>No link limits this step.</source><translation>このステップを律速するリンクはありません。</translation></message>
    <message><source>%1 limits most: %2% of the step waits for %3.</source><translation>最大の制約は %1 です: ステップの %2% が%3の通信待ちです。</translation></message>
    <message><source>and %1 more nodes</source><translation>ほか %1 ノード</translation></message>
    <message><source>Adding nodes still pays at %1.</source><translation>%1 ノードでも増設の効果があります。</translation></message>
    <message><source>One node was tried.</source><translation>1 ノードのみ試しました。</translation></message>
    <message><source>Stay on one node</source><translation>1 ノードが適切です</translation></message>
    <message><source>Adding nodes stops paying after %1</source><translation>%1 ノードを超えると割に合いません</translation></message>
    <message><source>%1: no layout runs on more.</source><translation>%1: それ以上で動くレイアウトがありません。</translation></message>
    <message><source>%1: %2 nodes are %3 times slower.</source><translation>%1: %2 ノードでは %3 倍遅くなります。</translation></message>
    <message><source>%1: each further one gives under %2 of what the first did.</source><translation>%1: 追加 1 台の効果が最初の %2 未満になります。</translation></message>
    <message><source>Over %1, a second node helps at no speed.</source><translation>%1 では、どの速度でも 2 台目は効果がありません。</translation></message>
    <message><source>Over %1, a second node helps from %2 a node, and is %3 efficient from %4.</source><translation>%1 では、ノードあたり %2 から 2 台目の効果があり、%4 から効率 %3 になります。</translation></message>
    <message><source>Over %1, a second node helps from %2 a node, and is %3 efficient at no speed.</source><translation>%1 では、ノードあたり %2 から 2 台目の効果がありますが、効率 %3 には届きません。</translation></message>
    <message><source>%1 This one has %2.</source><translation>%1このノードは %2 です。</translation></message>
    <message><source>The job's own layout is the cause: on %1 nodes, %2 takes %3 a step.</source><translation>原因は固定したレイアウトです: %1 ノードなら %2 で %3/ステップになります。</translation></message>
    <message><source>On %1 nodes the global batch of %2 limits scaling: one that grew with the nodes would do better, but changes convergence.</source><translation>%1 ノードではグローバルバッチ %2 が制約になります。ノード数に応じて増やせば改善しますが、収束が変わります。</translation></message>
    <message><source>Nothing fits on any of these sizes; `meshplan plan` says what would.</source><translation>どの規模でも収まりません。「計画」タブに対策があります。</translation></message>
    <message><source>the current job</source><translation>現在のジョブ</translation></message>
    <message><source>Cluster</source><translation>クラスタ</translation></message>
    <message><source>Layout</source><translation>レイアウト</translation></message>
    <message><source>Fits</source><translation>収まるか</translation></message>
    <message><source>yes</source><translation>はい</translation></message>
    <message><source>no</source><translation>いいえ</translation></message>
    <message><source>only just</source><translation>ぎりぎり</translation></message>
    <message><source>Fullest GPU</source><translation>最大の GPU</translation></message>
    <message><source>Host</source><translation>ホスト</translation></message>
    <message><source>A step of %1 takes %2 times as long as one of %3: %4.</source><translation>%1のステップ時間は %3 の %2 倍です: %4。</translation></message>
    <message><source>A step of %1 takes %2 times as long as one of %3.</source><translation>%1のステップ時間は %3 の %2 倍です。</translation></message>
    <message><source>It needs %1 times the GPU memory: %2.</source><translation>GPU メモリは %1 倍です: %2。</translation></message>
    <message><source>It needs %1 times the GPU memory.</source><translation>GPU メモリは %1 倍です。</translation></message>
    <message><source>%1 +%2</source><translation>%1 +%2</translation></message>
    <message><source>%1 -%2</source><translation>%1 -%2</translation></message>
    <message><source>%1, on %2 CPU process, not on GPUs.</source><translation>%1。GPU ではなく %2 個の CPU プロセスで実行。</translation></message>
    <message><source>%1, on %2 CPU processes, not on GPUs.</source><translation>%1。GPU ではなく %2 個の CPU プロセスで実行。</translation></message>
    <message><source>%1, on %2 x %3.</source><translation>%1。%2 x %3 で実行。</translation></message>
    <message><source>%1, rehearsing rank %2 of %3 on one %4.</source><translation>%1。全 %3 ランク中のランク %2 を %4 でリハーサル。</translation></message>
    <message><source>CPU process, not a GPU</source><translation>GPU ではなく CPU プロセス</translation></message>
    <message><source>step %1 of %2</source><translation>ステップ %1 / %2</translation></message>
    <message><source>loss %1</source><translation>損失 %1</translation></message>
    <message><source>%1 left</source><translation>残り %1</translation></message>
    <message><source>Stopped: %1.</source><translation>停止しました: %1。</translation></message>
    <message><source>the run was cancelled</source><translation>キャンセルされました</translation></message>
    <message><source>the run was cancelled, so no profile is written.</source><translation>キャンセルされたため、プロファイルは書き出しません。</translation></message>
    <message><source>rank %1 exited with status %2</source><translation>ランク %1 が終了コード %2 で終了しました</translation></message>
    <message><source>rank %1 died of signal %2 (%3)</source><translation>ランク %1 がシグナル %2 (%3) で終了しました</translation></message>
    <message><source>there is no worker at %1, which MESHPLAN_WORKER names.</source><translation>MESHPLAN_WORKER が指す %1 にワーカーがありません。</translation></message>
    <message><source>there is no worker. Install meshplan-worker, build it with `make build`, or set MESHPLAN_WORKER.</source><translation>ワーカーがありません。meshplan-worker をインストールするか、`make build` でビルドするか、MESHPLAN_WORKER を設定してください。</translation></message>
    <message><source>the job is predicted not to fit here, on %1 x %2: %3. --rehearse runs one rank of the job's own plan, and --force starts it anyway.</source><translation>このマシン (%1 x %2) には収まらない見込みです: %3。リハーサルなら 1 ランクだけ実行できます。</translation></message>
    <message><source>The job names %1; the prediction is for the %2 framework profile, which is what ran.</source><translation>ジョブの指定は %1 ですが、予測は実際に動いた %2 のプロファイルによるものです。</translation></message>
    <message><source>The job names %1 x %2; the plan, the prediction and the run are for this machine instead. --rehearse checks one rank of the job's own plan.</source><translation>ジョブの指定は %1 x %2 ですが、計画・予測・実行はこのマシン向けです。元の計画はリハーサルで確認できます。</translation></message>
    <message><source>The plan is for the %1 and the rehearsal ran on this machine's %2: memory carries over, time does not.</source><translation>計画は %1 向けで、リハーサルはこのマシンの %2 で実行しました。メモリは参考になりますが、時間はなりません。</translation></message>
    <message><source>median error</source><translation>誤差の中央値</translation></message>
    <message><source>before</source><translation>較正前</translation></message>
    <message><source>after</source><translation>較正後</translation></message>
    <message><source>The profile of %1 guesses %2, which no source confirms.</source><translation>%1 のプロファイルの %2 は推定値で、出典による確認はありません。</translation></message>
    <message><source>the %1</source><translation>%1</translation></message>
    <message><source>Few or no measured runs had %1, so the step's range is wider; `meshplan calibrate` takes yours.</source><translation>%1を含む実測が少ないため、ステップ時間の幅を広げています。較正すると手元の実測を反映できます。</translation></message>
    <message><source>a network without RDMA</source><translation>RDMA のないネットワーク</translation></message>
    <message><source>recurrent layers</source><translation>再帰層</translation></message>
    <message><source>a vision tower</source><translation>ビジョンタワー</translation></message>
    <message><source>Routing is taken as balanced; a skewed router costs time and memory.</source><translation>ルーティングは均等と仮定しています。偏ると時間とメモリが増えます。</translation></message>
    <message><source>Routed experts get no adapters, as in PEFT.</source><translation>PEFT と同様、ルーティングされるエキスパートにはアダプタを付けません。</translation></message>
    <message><source>The sequence is longer than the model's %1 positions.</source><translation>系列長がモデルの上限 %1 を超えています。</translation></message>
    <message><source>The sliding window is priced as flash-attn runs it; SDPA needs a mask, and is slower.</source><translation>スライディングウィンドウは flash-attn での実行として見積もっています。SDPA ではマスクが必要で、より遅くなります。</translation></message>
    <message><source>The cost is that of the whole node.</source><translation>費用はノード全体のものです。</translation></message>
    <message><source>No %1 price is known for this node; set cluster.usd_per_node_hour to get a cost.</source><translation>このノードの %1 価格は不明です。費用を出すには cluster.usd_per_node_hour を設定してください。</translation></message>
    <message><source>The %1 price is a guess that no first-hand source confirms.</source><translation>%1 価格は推定値で、一次資料による確認はありません。</translation></message>
    <message><source>The %1 price comes from an undated list; check it.</source><translation>%1 価格は日付のない価格表によるものです。確認してください。</translation></message>
    <message><source>Left out for want of an on-demand price: %1. cluster.prices gives them one.</source><translation>オンデマンド価格がないため除外: %1。cluster.prices で指定できます。</translation></message>
    <message><source>Left out for want of a spot price: %1. cluster.prices gives them one.</source><translation>スポット価格がないため除外: %1。cluster.prices で指定できます。</translation></message>
    <message><source>Spot nodes are taken to be interrupted once in %1 node-hours, and replaced at once; run.node_hours_per_interruption sets your region's rate.</source><translation>スポットノードは %1 ノード時間に 1 回中断され、すぐ補充されると仮定しています。run.node_hours_per_interruption で変更できます。</translation></message>
    <message><source>The job gives no length, so clusters are compared over %1 steps.</source><translation>学習量の指定がないため、%1 ステップで比較しています。</translation></message>
    <message><source>The goal cannot be checked without tokens, samples or steps.</source><translation>トークン数、サンプル数、ステップ数のいずれかがないと、目標を確認できません。</translation></message>
    <message><source>This misses the deadline of %1 by %2.</source><translation>期限 %1 を %2 超過します。</translation></message>
    <message><source>This is %1 over the budget of %2.</source><translation>予算 %2 を %1 超過します。</translation></message>
    <message><source>The median meets the deadline, but one run in ten takes over %1.</source><translation>中央値は期限内ですが、1 割の実行は %1 を超えます。</translation></message>
    <message><source>The median is within the budget, but one run in ten costs over %1.</source><translation>中央値は予算内ですが、1 割の実行は %1 を超えます。</translation></message>
    <message><source>%1 is not a number.</source><translation>%1 は数値ではありません。</translation></message>
    <message><source>%1 is not a whole number.</source><translation>%1 は整数ではありません。</translation></message>
    <message><source>%1 is too small.</source><translation>%1 は小さすぎます。</translation></message>
    <message><source>%1 is too large.</source><translation>%1 は大きすぎます。</translation></message>
    <message><source>%1 is not known.</source><translation>%1 は不明な値です。</translation></message>
    <message><source>%1 is not a range.</source><translation>%1 は範囲ではありません。</translation></message>
    <message><source>%1 is not a length of time.</source><translation>%1 は時間の長さではありません。</translation></message>
    <message><source>%1 does not divide the %2 GPUs.</source><translation>%1 では %2 基の GPU を割り切れません。</translation></message>
    <message><source>%1 does not divide the %2 attention heads.</source><translation>%1 では %2 個のアテンションヘッドを割り切れません。</translation></message>
    <message><source>%1 does not fill whole nodes of %2.</source><translation>%1 では %2 基のノードを埋められません。</translation></message>
    <message><source>%1 is not a multiple of dp %2 x micro_batch %3.</source><translation>%1 は dp %2 x micro_batch %3 の倍数ではありません。</translation></message>
    <message><source>%1 could be more than one GPU.</source><translation>%1 に当てはまる GPU が複数あります。</translation></message>
    <message><source>is missing.</source><translation>指定がありません。</translation></message>
    <message><source>Write it like %1.</source><translation>%1 のように入力してください。</translation></message>
    <message><source>Did you mean %1?</source><translation>%1 ではありませんか?</translation></message>
    <message><source>Use %1 or more.</source><translation>%1 以上にしてください。</translation></message>
    <message><source>Use %1 or less.</source><translation>%1 以下にしてください。</translation></message>
    <message><source>Use more than 0.</source><translation>0 より大きい値にしてください。</translation></message>
    <message><source>Use %1.</source><translation>%1 にしてください。</translation></message>
    <message><source>a micro_batch of %1</source><translation>micro_batch を %1</translation></message>
    <message><source>%1, or %2</source><translation>%1、または %2</translation></message>
    <message><source>Remove it.</source><translation>削除してください。</translation></message>
    <message><source>A preset, a hub id, the path of a config.json, or a shape</source><translation>プリセット、Hub ID、config.json のパス、または形状</translation></message>
    <message><source>Transformer layers</source><translation>Transformer の層数</translation></message>
    <message><source>The width of the residual stream</source><translation>残差ストリームの幅</translation></message>
    <message><source>Query heads</source><translation>クエリのヘッド数</translation></message>
    <message><source>Key and value heads</source><translation>キーとバリューのヘッド数</translation></message>
    <message><source>The inner width of the MLP</source><translation>MLP の中間次元</translation></message>
    <message><source>Tokens in the vocabulary</source><translation>語彙のトークン数</translation></message>
    <message><source>Three matrices, or two</source><translation>行列が 3 つか 2 つか</translation></message>
    <message><source>The head shares the embedding's weights</source><translation>出力層が埋め込みの重みを共有します</translation></message>
    <message><source>Routed experts a layer</source><translation>層あたりのエキスパート数</translation></message>
    <message><source>Experts that a token is sent to</source><translation>トークンごとに使うエキスパート数</translation></message>
    <message><source>The stack that trains</source><translation>学習に使うスタック</translation></message>
    <message><source>Tokens a sequence</source><translation>系列あたりのトークン数</translation></message>
    <message><source>Sequences or images an optimizer step</source><translation>オプティマイザ 1 ステップあたりの系列数または画像数</translation></message>
    <message><source>The length of the run, such as 2B</source><translation>学習量 (例: 2B)</translation></message>
    <message><source>The size of the data set</source><translation>データセットの大きさ</translation></message>
    <message><source>Passes over the samples</source><translation>データセットを繰り返す回数</translation></message>
    <message><source>The length of the run in optimizer steps</source><translation>オプティマイザのステップ数で表した学習量</translation></message>
    <message><source>The mixed ones keep fp32 master weights and moments</source><translation>mixed は fp32 のマスター重みとモーメントを保持します</translation></message>
    <message><source>Decides the state for each parameter</source><translation>パラメータごとの状態量を決めます</translation></message>
    <message><source>Train every weight, or adapters</source><translation>全重みを学習するか、アダプタを学習するか</translation></message>
    <message><source>The adapters' rank</source><translation>アダプタのランク</translation></message>
    <message><source>The layers that get adapters</source><translation>アダプタを付ける層</translation></message>
    <message><source>The attention kernel</source><translation>アテンションのカーネル</translation></message>
    <message><source>The fp32 logits never exist whole</source><translation>fp32 のロジット全体を保持しません</translation></message>
    <message><source>Communication overlaps compute</source><translation>通信を計算と重ねます</translation></message>
    <message><source>Images a sequence</source><translation>系列あたりの画像数</translation></message>
    <message><source>Pixels, such as 224 or 800x1344</source><translation>ピクセル数 (例: 224、800x1344)</translation></message>
    <message><source>Runs of the job, as in a hyperparameter sweep</source><translation>ハイパーパラメータ探索などでの実行回数</translation></message>
    <message><source>A name, a profile's path, local, or several to choose from</source><translation>名前、プロファイルのパス、local、または複数の候補</translation></message>
    <message><source>A number, or a range such as 1-8</source><translation>数、または 1-8 のような範囲</translation></message>
    <message><source>Use spot prices, and count their interruptions</source><translation>スポット価格を使い、中断を見込みます</translation></message>
    <message><source>Instead of nodes: how many GPUs</source><translation>ノード数の代わりに GPU 数を指定します</translation></message>
    <message><source>Instead of a node: the GPU of a usual machine</source><translation>ノードの代わりに、標準的なマシンの GPU を指定します</translation></message>
    <message><source>Search only nodes with these, such as a100, h100</source><translation>これらを積んだノードだけを探索します (例: a100, h100)</translation></message>
    <message><source>Search only these, such as aws, gcp</source><translation>これらだけを探索します (例: aws, gcp)</translation></message>
    <message><source>The most nodes to search</source><translation>探索するノード数の上限</translation></message>
    <message><source>What joins the nodes</source><translation>ノード間の接続</translation></message>
    <message><source>The line rate, one way</source><translation>片方向の回線速度</translation></message>
    <message><source>Overrides the node's memory</source><translation>ノードのメモリ量を上書きします</translation></message>
    <message><source>Your own price</source><translation>独自の価格</translation></message>
    <message><source>What the choice of cluster is for</source><translation>クラスタ選択の基準</translation></message>
    <message><source>How long the run may take, such as 36h</source><translation>許容する学習時間 (例: 36h)</translation></message>
    <message><source>What the run may cost</source><translation>許容する費用</translation></message>
    <message><source>How the data-parallel group holds state</source><translation>データ並列グループでの状態の持ち方</translation></message>
    <message><source>The tensor-parallel degree</source><translation>テンソル並列度</translation></message>
    <message><source>Pipeline stages</source><translation>パイプラインのステージ数</translation></message>
    <message><source>Sequences a rank and pass</source><translation>1 ランク 1 パスあたりの系列数</translation></message>
    <message><source>What backward computes again</source><translation>逆伝播で再計算する範囲</translation></message>
    <message><source>What lives in host memory</source><translation>ホストメモリに置くもの</translation></message>
    <message><source>The ranks that share one copy under hsdp</source><translation>hsdp で 1 つのコピーを分担するランク数</translation></message>
    <message><source>The context-parallel degree</source><translation>コンテキスト並列度</translation></message>
    <message><source>How the context is exchanged</source><translation>コンテキストの交換方式</translation></message>
    <message><source>The expert-parallel degree</source><translation>エキスパート並列度</translation></message>
    <message><source>The tensor-parallel degree inside an expert</source><translation>エキスパート内のテンソル並列度</translation></message>
    <message><source>Split the norms' activations over tp</source><translation>正規化層の活性値を tp で分割します</translation></message>
    <message><source>The pipeline's schedule</source><translation>パイプラインのスケジュール</translation></message>
    <message><source>Chunks a pipeline stage</source><translation>ステージあたりのチャンク数</translation></message>
    <message><source>How embedding tables are sharded</source><translation>埋め込みテーブルの分割方法</translation></message>
</context>
</TS>
