import type { Translation } from "../../i18n/words";
import type { en } from "./en";

export const zh: Translation<typeof en> = {
  plugins: "插件",
  about: "在服务器运行期间添加处理器和服务的程序。",
  aboutFolder: "把程序放入 {{folder}}，即可添加其中的处理器和服务，无需重启。",
  plugin: "插件",
  components: "组件",
  usedBy: "使用者",
  "state.ready": "就绪",
  "state.running": "运行中",
  "state.loading": "加载中",
  "state.refused": "已拒绝",
  restarts: "已重启 {{number}} 次",
  lastFault: "最近一次故障：{{cause}}",
  earlierStays: "仍在使用它之前的构建。",
  held: "固定在此版本",
  more: "还有 {{number}} 个",
  none: "没有插件",
  noneHelp: "“weir plugin new NAME”会生成一个起步项目。把它构建到插件文件夹后，就会出现在这里和添加框中。",
};
