CATS = {
    "package.json": '{"dependencies": {"@nestjs/core": "10"}}',
    "src/main.ts": """
        import { NestFactory } from "@nestjs/core"
        import { AppModule } from "./app.module"
        async function bootstrap() {
          const app = await NestFactory.create(AppModule)
          app.setGlobalPrefix("api")
          app.use(helmet())
          app.useGlobalGuards(new RolesGuard())
          app.useGlobalPipes(new ValidationPipe())
          await app.listen(3000)
        }
        bootstrap()
    """,
    "src/cats.module.ts": """
        import { Module } from "@nestjs/common"
        import { CatsController } from "./cats.controller"
        import { CatsService } from "./cats.service"
        @Module({ controllers: [CatsController], providers: [CatsService] })
        export class CatsModule {}
    """,
    "src/cats.controller.ts": """
        import { Controller, Get, Param, Post } from "@nestjs/common"
        import { CatsService } from "./cats.service"
        @Controller("cats")
        export class CatsController {
          constructor(private readonly cats: CatsService) {}
          @Post()
          @HttpCode(204)
          create(@Body() cat: Cat) { this.cats.add(cat) }
          @Get(":id")
          findOne(@Param("id") id: string) { return load(id) }
        }
    """,
    "src/cats.service.ts": """
        import { Injectable } from "@nestjs/common"
        @Injectable()
        export class CatsService {
          onModuleInit() { connect() }
          add(cat: Cat) { save(cat) }
          purge() { drop() }
        }
    """,
}


def app(imports):
    module = f"""
        import {{ Module }} from "@nestjs/common"
        import {{ CatsModule }} from "./cats.module"
        @Module({{ imports: [{imports}] }})
        export class AppModule {{}}
    """
    return CATS | {"src/app.module.ts": module}


def test_controllers_are_served_under_the_global_prefix(read):
    reading = read(app("CatsModule"))
    assert reading.served == {"POST /api/cats": "create", "GET /api/cats/:id": "findOne"}
    assert reading.dead == {"purge"}
    assert reading.middleware == ["helmet", "RolesGuard", "ValidationPipe"]


def test_a_module_that_is_not_imported_serves_nothing(read):
    reading = read(app("/* CatsModule */"))
    assert (reading.served, len(reading.unserved)) == ({}, 2)
    assert reading.dead >= {"CatsModule", "CatsController", "CatsService"}


def test_classes_that_nest_calls_through_an_interface(read):
    module = """
        import { Module, NestModule } from "@nestjs/common"
        import { Logging } from "./logging"
        @Module({})
        export class AppModule implements NestModule {
          configure(consumer) { consumer.apply(Logging).forRoutes("cats") }
        }
    """
    logging = """
        import { Injectable, NestMiddleware } from "@nestjs/common"
        @Injectable()
        export class Logging implements NestMiddleware { use(req, res, next) { next() } }
    """
    reading = read(CATS | {"src/app.module.ts": module, "src/logging.ts": logging})
    assert reading.dead.isdisjoint({"configure", "Logging", "use"})
