import type { Translation } from "../../i18n/words";
import type { en } from "./en";

export const zh: Translation<typeof en> = {
  changedMeanwhile: "{{user}} 在此期间修改了这里",
  applyMine: "用我的修改覆盖",
  keepTheirs: "保留对方的修改",
  added: "已添加",
  removed: "已移除",
  changed: "已修改",
  allowHostTitle: "允许此数据流使用服务器主机？",
  hostMeans: "此后，所有能编辑此数据流的人都可以读写服务器能访问的一切。",
  allowHost: "允许",
  fromNiFi: "这是 NiFi 的文件。要导入它，请粘贴到画布上，而不是这里。",
  tooLarge: "它有 {{size}}，而数据流文件最大为 {{most}}。",
  notText: "第 {{line}} 行不是 UTF-8 文本。请将文件另存为 UTF-8；如果是压缩文件，请先解压。",
  unreadable: "浏览器无法读取该文件。",
  atLine: "第 {{line}} 行：{{message}}",
};
